"""The stretches of a source that a model pointed at, as facts that an article can cite."""

from collections.abc import Sequence

from kbc.document import Sentence
from kbc.facts import CompiledSource, Fact
from kbc.text.passages import verbatim_fact

_LONGEST_CHARACTERS = 900


def excerpts(source: CompiledSource, numbers: Sequence[int]) -> list[Fact]:
    """One for each unbroken run of `numbers`, in their order. A long run is cut, since a footnote quotes it whole."""
    sentences = source.document.sentences
    runs: list[list[int]] = []
    for number in (number for number in numbers if number < len(sentences)):
        if runs and _continues(sentences, runs[-1], number):
            runs[-1].append(number)
        else:
            runs.append([number])
    return [verbatim_fact(source.path, source.title, sentences, run) for run in runs]


def all_excerpts(source: CompiledSource) -> list[Fact]:
    reading = source.extraction.reading
    cited = [*(cited for _, cited in reading.summary), *(one.sentences for one in reading.subjects)] if reading else []
    return [fact for numbers in cited for fact in excerpts(source, numbers)]


def _continues(sentences: Sequence[Sentence], run: list[int], number: int) -> bool:
    last, following = sentences[run[-1]], sentences[number]
    adjoins = number > run[-1] and not any(sentences[between].is_content for between in range(run[-1] + 1, number))
    size = sum(len(sentences[member].text) for member in (*run, number))
    return (
        adjoins
        and (last.section, last.speaker) == (following.section, following.speaker)
        and size <= _LONGEST_CHARACTERS
    )
