"""What outside edits did to kbc's pages, as findings."""

from collections.abc import Iterator

from kbc.guard.limits import Inspection
from kbc.results import Finding
from kbc.wiki.keys import facts_of_key


def drift_findings(inspection: Inspection) -> Iterator[Finding]:
    for page, fidelity in inspection.fidelity.items():
        found = inspection.survey[page]
        path = found.path or found.record.path
        repair = "`kbc rebuild`" if found.record.counts_rounds else "`kbc compile`"
        for _, statement, fault in fidelity.corrupted:
            yield Finding(
                path, statement.line, "altered-statement", statement.text, f"{as_sentence(fault)} {repair} repairs it."
            )
        for statement, fault in fidelity.unsupported:
            message = f"{as_sentence(fault)} Your own words belong under Notes."
            yield Finding(path, statement.line, "unsupported-statement", statement.text, message)
        for key in fidelity.deleted:
            fact = next(filter(None, map(inspection.ws.index.fact, facts_of_key(key))), None)
            yield Finding(
                path, 1, "deleted-statement", fact.text if fact else "", f"It is gone. {repair} puts it back."
            )


def as_sentence(reason: str) -> str:
    return reason[:1].upper() + reason[1:].rstrip(".") + "."
