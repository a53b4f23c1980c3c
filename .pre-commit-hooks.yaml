- id: kbc-lint
  name: kbc lint
  description: Stops a commit while a page says what the sources do not. It changes no file.
  entry: kbc
  args:
    - lint
    - --ignore=contradiction
    - --ignore=stale-answer
    - --ignore=duplicate-topic
    - --ignore=oversize-page
    - --ignore=orphan
  language: python
  pass_filenames: false
  always_run: true
