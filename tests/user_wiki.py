"""A small wiki of the kind that an agent keeps, with its sources."""

from kbc import KnowledgeBase

FERRY = "wiki/concepts/ferry.md"
LIGHT = "wiki/concepts/lighthouse.md"
PASSENGERS = "The ferry carries 170 passengers on each crossing of the sound."
ENGINES = "Engineers overhaul both diesel engines at the Nordvik yard every winter."
TICKETS = "Season tickets are sold at the harbour office beside the slipway."
INVENTED = "Dolphins tow the vessel whenever fuel becomes scarce."

FILES = {
    "raw/ferry-report.md": """\
# The Skarvik ferry

The Skarvik ferry carries 170 passengers on each crossing of the sound. A crossing takes 45 minutes in calm weather.

Captain Ingrid Brekke has commanded the ferry since 2011.
She told the council: "We sail in any wind that the gulls will fly in."

The new ramp reduces the loading time for lorries.
Engineers overhaul both diesel engines at the Nordvik yard every winter.

Season tickets are sold at the harbour office beside the slipway. The timetable changes twice a year.
""",
    "raw/lighthouse-history.md": """\
# Skarvik lighthouse

The lighthouse was built of granite in 1887 by Olav Strand. Its lamp can be seen from 22 miles away.

The last keeper left the island in 1974, when the lamp was automated.
""",
    FERRY: f"""\
---
title: The ferry
aliases: [Skarvik boat]
sources:
  - raw/ferry-report.md
---

# The ferry

{PASSENGERS} A crossing takes **45 minutes** in calm weather. It passes the [[lighthouse]] on its way north.

## Crew

- Captain Ingrid Brekke has commanded the ferry since 2011.
- She says: "We sail in any wind that the gulls will fly in."
- The company was founded by 12 fishermen.

## Upkeep

The new ramp reduces the loading time for lorries.

{ENGINES}

## Tickets

{TICKETS}
""",
    LIGHT: """\
# Lighthouse

Olav Strand built the lighthouse of granite in 1887. Its lamp can be seen from 22 miles away.

The last keeper left the island in 1974.

Source: [[history]]
""",
    "wiki/sources/history.md": "# History\n\nAn account of the tower.\n\nSource: raw/lighthouse-history.md\n",
    "wiki/index.md": "# My index\n\n- [[ferry]]\n- [[lighthouse]]\n",
    "wiki/log.md": "# My log\n\n- Read the ferry report.\n",
}


def write_wiki(root, files=FILES):
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(text.encode())
    return root


def adopted_wiki(root, files=FILES):
    base = KnowledgeBase.init(write_wiki(root, files))
    base.adopt()
    return base


def told(result):
    return [(finding.rule, finding.text) for finding in result.findings]
