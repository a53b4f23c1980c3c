"""The faults of the user's pages as findings: the sentence, what raw says and where, and the way out."""

import re
from collections.abc import Iterable, Iterator

from kbc.adoption.pages import UserPage
from kbc.adoption.wiki import UserWiki
from kbc.results import Finding
from kbc.store.events import Fault
from kbc.text.size import counted, shorten

_RULES = {"corruption": "altered-statement", "deletion": "deleted-statement", "unsupported": "unsupported-statement"}
_QUOTED_CHARACTERS = 300
_CONFLICT = re.compile(r"(?m)^<{7}(?= )")


def user_findings(wiki: UserWiki, pages: Iterable[UserPage]) -> Iterator[Finding]:
    waiting = 0
    for page in pages:
        faults = [fault for fault in wiki.faults(page).values() if fault["kind"] in _RULES]
        waiting += len(wiki.faults(page)) - len(faults)
        if (wiki.rounds(page) or page.has_new_edit) and (marker := _CONFLICT.search(page.text)):
            line = page.text.count("\n", 0, marker.start()) + 1
            yield Finding(page.path, line, "conflict-markers", marker[0], "Git left two versions here. Keep one.")
        if faults:
            from kbc.adoption.sources import parse

            lines = {claim.text: claim.line for claim in parse(page.path, page.text).claims}
            yield from (finding_of(page, fault, lines.get(fault["new"])) for fault in faults)
    if waiting:
        wiki.ws.notify(f"The judge has yet to see {counted(waiting, 'statement')}. Run `kbc jobs`, then `kbc check`.")


def finding_of(page: UserPage, fault: Fault, line: int | None = None, with_way_out: bool = True) -> Finding:
    found, kind = fault["evidence"], fault["kind"]
    parts = [fault["message"]]
    if found:
        where = f"{found['source']}{found['place']}"
        quote = shorten(found["text"], _QUOTED_CHARACTERS)
        parts.append(f"Nearest is {where}: “{quote}”" if kind == "unsupported" else f"{where} says: “{quote}”")
    parts += [_way_out(fault)] if with_way_out else []
    text = fault["old"] if kind == "deletion" else fault["new"]
    return Finding(page.path, line or fault["line"], _RULES[kind], text, " ".join(parts), fault["severity"])


def _way_out(fault: Fault) -> str:
    if fault["kind"] == "corruption":
        return "Correct it, or run `kbc rebuild` to put the earlier wording back."
    if fault["kind"] == "deletion":
        return "Put it back, or run `kbc rebuild` to send the deletion to review."
    return "Correct or remove it, cite its source, or mark it as your own with (inferred)."
