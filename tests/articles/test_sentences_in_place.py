"""A sentence may mean something else after another one, and a value in another column."""

import re

import pytest
from article_bases import MIRROR, article_base, jobs_asked
from bases import alter, page_status, read, write
from scripted_author import LIE, verdicts

PEOPLE = {
    "people.md": "Anna Berg polished the main mirror.\n\nClara Voss inspected the main mirror.\n\n"
    "Clara Voss cracked the main mirror in 1998.\n\nThe main mirror was bought in 1990 and repaired in 2005.\n"
}
POLISHED, INSPECTED = "Anna Berg gave the main mirror its polish.", "Clara Voss gave the main mirror an inspection."
CRACKED = "In 1998 the main mirror was cracked by her."


@pytest.fixture
def written(tmp_path, model, author, monkeypatch):
    """Compiles an article of these sentences, with a judge who knows that "her" must be Clara Voss."""

    def compiled(*sentences, table=()):
        def script(request):
            def cited(rows):
                lines = request.lines.items()
                return [{"passages": [n for n, text in lines if words in text], "text": row} for words, row in rows]

            if request.job == "judge":
                return verdicts(request, lambda text: author.judge(text) and not blames_anna(request, text))
            if request.job == "revise":
                return {"revisions": []}
            if request.job != "article" or request.field("Subject") != "Main mirror":
                return author(request)
            rows = {"type": "table", "columns": ["Part", "Bought", "Repaired"], "sentences": cited(table)}
            return {"sections": [{"heading": "", "blocks": [{"sentences": cited(sentences)}, rows]}]}

        monkeypatch.setattr("article_bases.SOURCES", PEOPLE)
        model.script = script
        return article_base(tmp_path)

    return compiled


def blames_anna(request, text):
    return text == CRACKED and "Clara" not in request.prompt.partition(CRACKED)[2].split("\n")[1]


def prose(base):
    return re.sub(r"\[\^\w+\]|\*\*", "", read(base, MIRROR).partition("\n[^")[0].rpartition("\n---\n")[2])


@pytest.mark.parametrize("refused", ["Clara Voss inspected the main mirror 7 times.", f"Clara Voss looked, {LIE}."])
def test_a_pronoun_does_not_outlive_the_sentence_that_it_points_at(written, model, refused):
    others = [("1990", "The purchase took place in 1990."), ("2005", "Repairs came in 2005.")]
    base = written(("Anna", POLISHED), ("inspected", refused), ("1998", CRACKED), *others)
    assert f"{POLISHED} The purchase took place in 1990." in prose(base)
    assert "cracked" not in prose(base)
    model.requests.clear()
    assert (base.rebuild().published, jobs_asked(model)) == (True, [])


def test_sentences_that_change_places_around_a_pronoun_are_a_finding(written):
    base = written(("Anna", POLISHED), ("inspected", INSPECTED), ("1998", CRACKED))
    [(first, second)] = re.findall(
        r"(Anna Berg gave .*?\]) (Clara Voss gave .*?\])", read(base, MIRROR).split("\n# ")[1]
    )
    assert "points back" in base.edit(MIRROR, f"{first} {second}", f"{second} {first}").reasons[0]
    alter(base, MIRROR, f"{first} {second}", f"{second} {first}")
    assert [(one.rule, one.text) for one in base.lint().findings if "statement" in one.rule] == [
        ("unsupported-statement", CRACKED)
    ]


@pytest.mark.parametrize(
    ("old", "new", "corrupted"),
    [
        ("| 1990 | 2005", "| | 1990 2005", 1),
        ("Bought | Repaired", "Repaired | Bought", 1),
        ("| 1990 |", "|1990   |", 0),
    ],
)
def test_a_value_belongs_to_its_column(written, author, old, new, corrupted):
    base = written(("Anna", POLISHED), table=[("1990", "main mirror | 1990 | 2005")])
    author.false.add("part: main mirror; bought: ; repaired: 1990 2005")
    alter(base, MIRROR, old, new)
    assert page_status(base, MIRROR).corrupted == corrupted


def test_footnotes_moved_to_the_end_of_the_file_are_still_kbcs(tmp_path, model):
    base = article_base(tmp_path)
    page = read(base, MIRROR)
    footnotes = "".join(re.findall(r"(?m)^\[\^.*\n+", page))
    write(base, MIRROR, f"{page.replace(footnotes, '')}\nMine.[^1]\n\n{footnotes}[^1]: My own.\n")
    assert (page_status(base, MIRROR).fidelity, base.lint().findings) == (1, [])
    base.rebuild()
    assert read(base, MIRROR) == f"{page}\nMine.[^1]\n\n[^1]: My own.\n"


def test_a_footnote_that_leads_to_another_source_is_corruption(tmp_path, model):
    base = article_base(tmp_path)
    alter(base, MIRROR, "raw/handbook.md#L10", "raw/workshop.md#L10")
    assert "leads to raw/workshop.md" in " ".join(finding.message for finding in base.lint().findings)
