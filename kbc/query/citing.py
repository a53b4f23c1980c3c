"""Facts as the passages that a writer or a judge is shown."""

from collections.abc import Sequence

from kbc.facts import Fact
from kbc.store.index import Index
from kbc.text.size import shorten
from kbc.verifier.judging.cases import Cited

_LONGEST_LABEL = 200


def cited(index: Index, facts: Sequence[Fact]) -> Cited:
    """One passage, of facts that follow each other in a source."""
    first = facts[0]
    info = index.by_path[first.source]
    speaker = first.speaker if all(fact.speaker == first.speaker for fact in facts) else ""
    about = (info.title, info.author and f"by {info.author}", speaker and f"speaker: {speaker}", info.date)
    context = dict.fromkeys(shorten(line, _LONGEST_LABEL) for line in (*about, *first.section) if line)
    text = " ".join(fact.evidence for fact in facts)
    # A list's introduction belongs to what its items say; a heading only names the subject.
    return Cited(f"{first.lead}: {text}" if first.lead and first.kind == "item" else text, "\n".join(context))
