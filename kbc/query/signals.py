"""What speaks for a sentence as the answer, and what each such signal is worth."""

from typing import NamedTuple


class Signals(NamedTuple):
    """Most are shares of the question's weight. Those in focus weigh each term by how rare it is in the source."""

    sentence: float
    sentence_focus: float
    section: float
    """Terms that only the headings supply."""
    label: float
    """Terms that only the source's title, author, date or file name supply."""
    previous: float
    """Terms that only the sentence before supplies."""
    leaning: float
    """The same, when the sentence opens by pointing back."""
    introduced: float
    """Terms that only the question before it, or the introduction of its list, supplies."""
    before_focus: float
    """Further terms in the few sentences before, each counting less with distance."""
    after_focus: float
    passage: float
    passage_bm25: float
    close: float
    """Terms that stand near another of the question's."""
    pairs: float
    """Terms that stand side by side as in the question."""
    numbered: float
    """The same for a label such as "mw-2"."""
    source_has: float
    source_about: float
    names_about: float
    """How far the source is about the names in the question, from 0 to 1."""
    named_source: float
    """Squared, so that it decides only when the title is most of the question."""
    verbatim: float
    """Whether the sentence holds the whole of some words that are no question."""
    defines: float
    measure: float
    """Whether it holds a quantity of the kind asked for; the next four are alike."""
    date: float
    name: float
    reason: float
    enumeration: float
    value_close: float
    """Terms that stand near such a value."""
    opening: float
    """1 at the start of a source, where it says what it found, and falling from there."""
    section_opening: float
    log_passage_length: float
    log_length: float
    echo: float
    """Whether it adds hardly a word to the question's and the title's."""
    asks: float
    """Whether it is itself a question."""
    fragment: float
    """Whether it is a few words with no end mark: a caption or a bullet that tells little alone."""
    filler: float
    """Whether its reader marked it as no content, such as a greeting or a reference entry. A property is kept."""
    code: float


# A score is a logit. `python -m benchmarks.fitting` prints these.
WEIGHTS = Signals(
    sentence=5.63,
    sentence_focus=2.38,
    section=5.11,
    label=3.28,
    previous=2.17,
    leaning=1.96,
    introduced=2.62,
    before_focus=2.16,
    after_focus=1.46,
    passage=2.86,
    passage_bm25=3.55,
    close=1.50,
    pairs=-0.21,
    numbered=2.70,
    source_has=0.39,
    source_about=4.13,
    names_about=2.85,
    named_source=5.64,
    verbatim=4.00,
    defines=3.47,
    measure=3.03,
    date=1.91,
    name=1.39,
    reason=2.46,
    enumeration=1.23,
    value_close=1.65,
    opening=0.95,
    section_opening=0.33,
    log_passage_length=-0.19,
    log_length=-0.01,
    echo=-2.41,
    asks=-2.63,
    fragment=-1.67,
    filler=-2.69,
    code=-1.95,
)
