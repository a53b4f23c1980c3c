"""Pages and conclusions that somebody asked for outlive every rebuild."""

import pytest
from article_bases import SETTINGS, SOURCES, article_base, jobs_asked
from bases import alter, make_base, read, wiki_text, write
from scripted_author import LIE, WORDING

from kbc import UsageError
from kbc.wiki.statements import parse_statements

ESSAY = "wiki/essays/care-of-the-main-mirror.md"
HEAVIER = "The main mirror is heavier than the guide camera."


def fact(base, words):
    return base.search(words).hits[0].fact


def keep_essay(base, **more):
    return base.write("Care of the main mirror", keep=True, kind="essay", **more)


def weights(base, text):
    return [{"text": text, "citations": [fact(base, "camera weighs"), fact(base, "mirror weighs")]}]


def test_a_kept_page_is_written_from_its_brief_and_a_rebuild_pays_nothing_for_it(tmp_path, model):
    base = article_base(tmp_path)
    model.requests.clear()
    result = keep_essay(base, brief="Argue for less handling.", outline=["Upkeep"])
    assert (result.page, result.text) == (ESSAY, read(base, ESSAY))
    assert "Argue for less handling.\nHeadings: Upkeep" in model.requests[0].prompt
    assert f"{WORDING} Observers must not touch the " in result.text
    assert "[main mirror](../concepts/main-mirror.md)" in result.text
    model.requests.clear()
    assert (base.rebuild().published, jobs_asked(model)) == (True, [])
    assert read(base, ESSAY) == result.text.replace("rounds: 1", "rounds: 0")


def test_when_its_evidence_changes_it_is_written_again(tmp_path, model):
    base = article_base(tmp_path)
    keep_essay(base)
    alter(base, "raw/handbook.md", "48 kg", "50 kg")
    base.raw_accept("handbook.md")
    assert f"{WORDING} the" in read(base, ESSAY)
    assert ("50 kg" in read(base, ESSAY), "48 kg" in wiki_text(base)) == (True, False)


def test_without_a_model_it_is_its_facts_and_goes_stale(tmp_path):
    base = make_base(tmp_path, SOURCES)
    assert "- The main mirror weighs 48 kg. [handbook.md:10]" in keep_essay(base).text
    alter(base, "raw/handbook.md", "48 kg", "50 kg")
    base.raw_accept("handbook.md")
    assert base.rebuild().published
    page = read(base, ESSAY)
    assert ("Stale:" in page, "48 kg" in page, "nine pads" in page) == (True, False, True)


def test_an_agents_own_sentences_are_checked_and_a_refused_one_waits_in_review(tmp_path, model):
    base = article_base(tmp_path)
    statements = [
        {"text": "Nobody may handle the main mirror.", "citations": [fact(base, "touch")]},
        {**weights(base, HEAVIER)[0], "heading": "Features", "conclusion": True},
        {"text": "Recoating comes every five years.", "citations": [fact(base, "recoats")]},
        {"text": f"Nine pads bear it, {LIE}.", "citations": [fact(base, "pads")]},
    ]
    result = keep_essay(base, statements=statements)
    assert base.rebuild().published
    told = [(one.text, one.tail) for one in parse_statements(read(base, ESSAY)) if one.facts]
    assert told == [("Nobody may handle the main mirror.", ""), (HEAVIER, "(conclusion)")]
    assert {item.id: item.text for item in base.review().items} == dict(
        zip(result.held, (one["text"] for one in statements[2:]), strict=True)
    )


def test_a_deleted_kept_page_comes_back_until_it_is_withdrawn(tmp_path):
    base = make_base(tmp_path, SOURCES)
    keep_essay(base)
    (base.root / ESSAY).unlink()
    base.rebuild()
    assert (base.root / ESSAY).exists()
    base.review(base.review().items[0].id, action="suppress")
    assert base.rebuild().published
    assert not (base.root / ESSAY).exists()


def test_what_cannot_be_kept_is_refused_with_the_cause(tmp_path):
    base = make_base(tmp_path, SOURCES)
    assert base.write("World cup", keep=True).exit_code == 1
    with pytest.raises(UsageError, match="Choose from concept, person"):
        base.write("Dome", keep=True, kind="poem")
    with pytest.raises(UsageError, match="Add --keep"):
        base.write("Dome", brief="Be brief.")


@pytest.mark.parametrize(
    "text", [HEAVIER, "The guide camera weighs 48 kg.", "The mirror fell on the camera and killed a visitor."]
)
def test_with_no_judge_a_conclusion_waits_in_review(tmp_path, text):
    base = make_base(tmp_path, SOURCES)
    answer = base.file_back("Which is heavier?", weights(base, text))
    assert (answer.filed, [item.text for item in base.review().items]) == ([], [text])


def test_a_judged_conclusion_stands_with_its_premises_and_goes_to_review_without_them(tmp_path, model, author):
    def judge(request):
        """As a statement it is refused, and as a conclusion it follows."""
        reply = author(request)
        for line in request.prompt.splitlines() if request.job == "judge" else ():
            if line.endswith(f"] {HEAVIER}"):
                reply["verdicts"][int(line.partition(".")[0]) - 1]["verdict"] = "unsupported"
        return reply

    model.script = judge
    base = article_base(tmp_path)
    [page, *_] = base.file_back("Which is heavier?", weights(base, HEAVIER)).filed
    assert base.rebuild().published
    assert [one.is_conclusion for one in parse_statements(read(base, page)) if one.text == HEAVIER and one.facts] == [
        True
    ]
    alter(base, "raw/handbook.md", "48 kg", "50 kg")
    base.raw_accept("handbook.md")
    assert (HEAVIER in wiki_text(base), [item.text for item in base.review().items]) == (False, [HEAVIER])


@pytest.mark.parametrize(
    ("question", "shown"),
    [
        ("The guide camera weighs 800 g.", None),
        ("Why does the guide camera weigh 800 g?", "([filed answer]("),
        ("How much does the guide camera weigh?", "([How much does the guide camera weigh?]("),
    ],
)
def test_a_question_cannot_carry_a_claim_onto_other_pages(tmp_path, question, shown):
    base = make_base(tmp_path, SOURCES)
    statement = {"text": "The guide camera weighs 200 g.", "citations": [fact(base, "camera weighs")]}
    answer = base.file_back(question, [statement])
    page = read(base, "wiki/sources/handbook.md")
    assert (bool(answer.filed), "800 g" in page, (shown or "") in page) == (bool(shown), False, True)


@pytest.mark.parametrize(
    ("source", "verdict"), [("200 g", "same"), ("1,200 g", "uncovered"), ("200 gallons", "uncovered")]
)
def test_a_check_expects_whole_words_and_numbers(tmp_path, source, verdict):
    base = make_base(tmp_path, {"a.md": f"The tank holds {source}."})
    write(base, "schema/checks.yaml", '- {question: "How much does the tank hold?", expect: 200 g}')
    assert [check.verdict for check in base.rebuild().checks if check.origin == "checks.yaml"] == [verdict]


def test_a_kept_page_gets_the_finding_of_its_main_source_although_that_is_in_other_words(tmp_path, model, author):
    finding = "Scratches fell by a third."
    study = f"We asked whether gloves protect the main mirror.\n\nThe trial ran for a year.\n\n{finding}"

    def reader(request):
        reply = author(request)
        is_study = request.job == "read" and finding in request.prompt
        return reply | {"summary": [{"lines": [[3, 3]], "text": finding}]} if is_study else reply

    model.script = reader
    base = make_base(tmp_path, {**SOURCES, "study.md": study}, SETTINGS)
    assert "cratches fell by a third" in base.write("Do gloves protect the main mirror?", keep=True, kind="essay").text
