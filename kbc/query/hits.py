"""What retrieval found, as the hits that a caller gets."""

from collections.abc import Iterable
from itertools import groupby

from kbc.facts import Fact
from kbc.query import retrieve
from kbc.results.knowledge import Hit, Part
from kbc.workspace import Workspace


def passage_of(ws: Workspace, hit: retrieve.Hit) -> Fact:
    """The smallest run of sentences around a hit that makes sense alone, and can be cited."""
    return ws.index.passages_at(ws.index.by_path[hit.source].id, [hit.number])[0]


def present_hit(ws: Workspace, hit: retrieve.Hit, whole: bool = False) -> Hit:
    """With `whole`, its text is the passage that the sentence stands in."""
    info = ws.index.by_path[hit.source]
    sentence = ws.index.source(info.id).document.sentences[hit.number]
    place = hit.source.rpartition("/")[2] + sentence.place
    shown = Hit(sentence.text, hit.source, place, passage_of(ws, hit).id, round(hit.score, 4))
    shown.title, shown.author, shown.date = info.title, info.author, info.date
    shown.section, shown.speaker = list(sentence.section), sentence.speaker
    if whole:
        facts = ws.index.passages_at(info.id, hit.passage)
        shown.text = _as_paragraphs(ws, facts)
        shown.parts = [Part(fact.text, fact.id, fact.speaker) for fact in facts]
    return shown


def warn_of_changed_sources(ws: Workspace, paths: Iterable[str], what: str) -> None:
    for path in sorted(set(paths)):
        pin = ws.state.pins.get(ws.index.by_path[path].id)
        try:
            found = ws.stamps.sha256(path)
        except OSError:
            continue
        if pin and found != pin.sha256:
            state = "is no longer as pinned" if found else "is missing, so no longer as pinned"
            ws.notify(f"{path} {state}, and {what} from the pinned text. See `kbc status`.")


def _as_paragraphs(ws: Workspace, facts: list[Fact]) -> str:
    sentences = ws.index.source(ws.index.by_path[facts[0].source].id).document.sentences
    blocks = groupby(facts, key=lambda fact: sentences[fact.sentences[0]].block)
    return "\n".join(" ".join(fact.text for fact in block) for _, block in blocks)
