"""A few sources with subjects in common, compiled as articles."""

import json

from bases import make_base

SUBJECTS = ("main mirror", "guide camera", "dome")
MIRROR = "wiki/concepts/main-mirror.md"
SETTINGS = '[compile]\nstyle = "articles"\n'
SOURCES = {
    "handbook.md": """\
---
title: Handbook
author: Ines Marlowe
date: 2024-02-10
---
The main mirror is a disc of borosilicate glass.

The guide camera weighs 200 g.

The main mirror weighs 48 kg.

The dome takes 90 seconds to open.

Observers must not touch the main mirror.

The last observer locks the gate.

The dome must stay closed in a storm.
""",
    "workshop.md": """\
# Workshop

The workshop recoats the main mirror every three years.

The guide camera sits behind the focuser.

The main mirror rests on nine pads.

Volunteers grease the dome in spring.

The guide camera fogs on humid nights.
""",
}


def article_base(root, settings="", **more):
    return make_base(root, SOURCES, settings + ("\n" + SETTINGS if "[compile]" not in settings else ""), **more)


def work_off_jobs(base, author):
    while base.compile().jobs:
        for job in base.jobs(limit=100).jobs:
            base.jobs(job.id, json.dumps(author.answer_job(job)))
    return base


def jobs_asked(model):
    """The kinds of job since this was last called."""
    asked, model.requests = model.requests, []
    return [request.job for request in asked]
