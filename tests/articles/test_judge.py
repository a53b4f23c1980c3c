"""The judge is tested in every batch, and one that fails lets nothing through."""

import random

import pytest
from article_bases import MIRROR, SOURCES, article_base, jobs_asked
from bases import make_base, read, wiki_text
from scripted_author import LIE, WORDING, items_of, reworded, with_a_lie

from kbc.config import LlmSettings
from kbc.models.llm import Llm
from kbc.verifier import Verifier
from kbc.verifier.judging import Case, Checker, Cited
from kbc.verifier.judging.batches import judge_prompts
from kbc.verifier.judging.verdicts import Marking, Verdicts
from kbc.wiki.statements import parse_statements

LINES = [line for text in SOURCES.values() for line in text.splitlines() if line.endswith(".")]
CAMERA = Cited("The guide camera weighs 200 g.", "Handbook")


def checker(root=None):
    return Checker(Verifier(), Llm("scripted", LlmSettings(), root), root)


@pytest.mark.parametrize(
    ("sentence", "verdict", "checked_by", "calls"),
    [
        ("The guide camera weighs 200 g.", "supported", "quote", 0),
        ("The guide camera weighs 200g.", "supported", "rules", 0),
        ("At 200 g, the guide camera is no heavier than that.", "supported", "judge", 1),
        (f"The guide camera weighs 200 g, {LIE}.", "unsupported", "", 1),
        ("The guide camera weighs 800 g.", "contradicted", "", 0),
    ],
)
def test_each_sentence_is_decided_by_the_first_step_that_can(model, sentence, verdict, checked_by, calls):
    [found] = checker().check_all([Case(sentence, (CAMERA,))])
    assert (found.verdict, found.checked_by) == (verdict.replace("unsupported", "unverified"), checked_by)
    assert len(model.requests) == calls


def test_a_verdict_is_paid_for_once_whatever_its_batch(tmp_path, model):
    cases = [Case(reworded(line), (Cited(line, ""),)) for line in LINES]
    first = checker(tmp_path).check_all(cases)
    model.requests.clear()
    assert (checker(tmp_path).check_all(cases[::-2]), model.requests) == (first[::-2], [])


def test_planted_items_come_from_the_content_and_stand_anywhere(model, author):
    places = set()
    for line in LINES[:8]:
        for _ in range(2):
            checker().check_all([Case(reworded(line), (Cited(line, ""),))])
        first, second = model.requests[-2:]
        assert first.prompt == second.prompt
        assert len(items_of(first)) == 12
        places |= {number for number, text in items_of(first).items() if text == reworded(line)}
    assert len(places) > 3


def test_one_approved_fault_voids_the_batch_and_a_second_try_has_other_plants(model, author):
    careful = author.judge
    slips = iter([True])
    author.judge = lambda text: careful(text) or next(slips, False)
    [found] = checker().check_all([Case(reworded(CAMERA.text), (CAMERA,))])
    first, second = map(items_of, model.requests)
    assert (found.checked_by, first == second) == ("judge", False)


@pytest.mark.parametrize("bias", [0.2, 0.35, 0.5, 0.8])
def test_a_judge_that_guesses_passes_hardly_a_lie(bias):
    """Each trial is a new judge, which has no record to count against it."""
    rng, passed = random.Random(1), 0
    [prompt] = judge_prompts({"lie": Case(with_a_lie(CAMERA.text), (CAMERA,))}, "guesser", 4096, 0)
    for _ in range(3000):
        verdicts = Verdicts(None)
        guesses = [
            {"item": item, "fault": "", "verdict": "supported" if rng.random() < bias else "unsupported"}
            for item in range(1, prompt.numbered + 1)
        ]
        verdicts.mark([(Marking(**prompt.payload), {"verdicts": guesses})])
        passed += verdicts.find("lie").verdict == "supported"
    assert passed < 3000 * 0.005


@pytest.mark.parametrize("judge", [lambda text: True, lambda text: False, lambda text: len(text) % 2])
def test_a_liar_with_a_bad_judge_publishes_no_lie_and_no_worse_a_wiki(tmp_path, model, author, monkeypatch, judge):
    author.lies, author.mends, author.judge = lambda text: True, False, judge
    base = article_base(tmp_path / "liar")
    assert LIE not in wiki_text(base)
    assert "48 kg" in read(base, MIRROR)
    record = base.status().judge
    assert (record.batches_passed, record.trusted, record.faults_planted > 0) == (0, False, True)
    assert [check.ok for check in base.doctor().checks if check.name == "judge"] == [False]
    model.requests.clear()
    assert (base.rebuild().published, jobs_asked(model)) == (True, [])

    monkeypatch.delenv("KBC_MODEL")
    embedded = make_base(tmp_path / "embedded", SOURCES)
    ours, theirs = ({one.text for one in parse_statements(wiki_text(b)) if one.facts} for b in (base, embedded))
    assert ours >= theirs


def test_another_model_may_judge_and_none_may(tmp_path, model):
    article_base(tmp_path / "other", '[llm]\njudge = "careful"')
    assert {(one.job == "judge", one.body["model"]) for one in model.requests} == {
        (True, "careful"),
        (False, "scripted"),
    }
    model.requests.clear()
    base = article_base(tmp_path / "none", '[llm]\njudge = "none"')
    assert ("judge" in jobs_asked(model), WORDING in wiki_text(base)) == (False, False)
