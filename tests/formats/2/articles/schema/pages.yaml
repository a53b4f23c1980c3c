# The kinds of page. A subject of no known kind gets the first, and a kind with `on_request` is only for
# `kbc write --keep`. After a change, run `kbc compile`.

- name: concept
  folder: concepts
  brief: >-
    Define it, then explain how it works and why it matters. Cover the evidence for it, its limits, and where the
    sources disagree.
- name: person
  folder: people
  brief: >-
    Say who they are and what they are known for, then set out their work and their views by theme.
- name: project
  folder: projects
  brief: >-
    Say what it is, who makes it and what it is for. Then cover how it works, its results and how it was received.
- name: comparison
  folder: comparisons
  on_request: true
  brief: >-
    Say what is being compared. Set the sides against each other point by point, in a table where that helps, and
    end with what follows.
- name: essay
  folder: essays
  on_request: true
  brief: >-
    State a thesis, and argue it from the evidence, weighing what speaks against it. End with what follows.
