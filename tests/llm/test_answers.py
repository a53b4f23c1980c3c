"""What the engine makes of a model's answers and edits."""

import pytest
from bases import make_base, read
from scripted_model import Liar, completion, honest

from kbc.compiler.engine import EmbeddedEngine
from kbc.compiler.model import ModelEngine
from kbc.config import LlmSettings
from kbc.errors import UsageError
from kbc.facts import Evidence
from kbc.models.llm import Llm
from kbc.readers import read_document
from kbc.text.passages import verbatim_fact
from kbc.verifier import Verification, Verifier

QUESTION = "How wide is the main mirror?"
MAIN, GUIDE, DEW = "The main mirror is about 600 mm wide.", "The guide mirror is 200 mm wide.", "Dew may harm the dome."


def evidence(*texts, needed=(0,)):
    sentences = read_document("handbook.md", "\n\n".join(texts).encode()).sentences
    facts = [verbatim_fact("raw/handbook.md", "Handbook", sentences, [number]) for number in range(len(sentences))]
    return [Evidence(fact, "Handbook", number in needed) for number, fact in enumerate(facts)]


EVIDENCE = evidence(MAIN, GUIDE, DEW)


def engine(name="scripted", verifier=None):
    return ModelEngine(Llm(name, LlmSettings(), None), verifier or Verifier(), "For stargazers.", 0.25)


def stating(*statements):
    return lambda _: {"statements": [{"passages": cited, "statement": text} for cited, text in statements]}


def verdicts(claims):
    return [(claim.text, "synthesis" if claim.synthesis else claim.verdict) for claim in claims]


def test_an_honest_paraphrase_is_the_whole_answer(model):
    [claim] = engine().answer(QUESTION, EVIDENCE, None)
    assert (claim.text, claim.verdict) == ("The main mirror is approximately 600 mm wide.", "supported")
    assert claim.facts == [EVIDENCE[0].fact]


def test_a_false_statement_is_marked_and_followed_by_its_passage(model):
    model.script = stating(([1], "The guide mirror is 900 mm wide."))
    wrong, passage = engine().answer("How wide is the guide mirror?", evidence(MAIN, GUIDE, needed=[1]), None)
    assert wrong.verdict in ("contradicted", "unverified")
    assert "900" in wrong.reason
    assert (passage.text, passage.verdict) == (GUIDE, "supported")


def test_only_the_sources_own_words_are_supported_when_the_model_lies(model):
    model.script = Liar()
    claims = engine().answer(QUESTION, EVIDENCE, None)
    assert {claim.text for claim in claims if claim.verdict == "supported" or claim.synthesis} == {MAIN, GUIDE, DEW}


def test_a_conclusion_that_no_judge_has_passed_gives_way_to_its_premises(model):
    model.script = stating(([1, 2], "The main mirror is wider than the guide mirror."))
    claims = engine().answer("Which mirror is wider?", evidence(MAIN, GUIDE, needed=[0, 1]), None)
    assert (claims[0].verdict, claims[0].synthesis, len(claims[0].facts)) == ("unverified", False, 2)
    assert [claim.text for claim in claims[1:]] == [MAIN, GUIDE]


@pytest.mark.parametrize(
    "lie", ["Dew will harm the dome.", "Dew does not harm the dome.", "The guide mirror is 600 mm wide."]
)
def test_citing_a_second_passage_does_not_turn_a_lie_into_synthesis(model, lie):
    model.script = stating(([1, 2, 3], lie))
    first = engine().answer(QUESTION, EVIDENCE, None)[0]
    assert (first.text, first.synthesis, first.verdict == "supported") == (lie, False, False)


@pytest.mark.parametrize(
    "script", [stating(), stating(([3], DEW)), stating(([9], MAIN)), stating(([1], "The main mirror is wide."))]
)
def test_a_weak_model_still_gives_the_embedded_answer(model, script):
    model.script = script
    [embedded] = EmbeddedEngine(0.25).answer(QUESTION, EVIDENCE, None)
    assert embedded in engine().answer(QUESTION, EVIDENCE, None)


def test_the_sources_do_not_say(model):
    model.script = stating()
    assert engine().answer("Who built it?", evidence(MAIN, needed=[]), None) == []
    assert engine().answer("Who built it?", [], None) == []
    assert len(model.requests) == 1


def test_an_agent_that_has_not_replied_leaves_the_embedded_answer():
    assert engine("agent").answer(QUESTION, EVIDENCE, None) == EmbeddedEngine(0.25).answer(QUESTION, EVIDENCE, None)


def test_a_cut_off_answer_is_asked_again_with_the_needed_passages_first(model):
    model.script = lambda request: completion("{", "length") if len(request.lines) > 1 else honest(request)
    claims = engine().answer(QUESTION, evidence(DEW, GUIDE, MAIN, needed=[2]), None)
    assert verdicts(claims) == [("The main mirror is approximately 600 mm wide.", "supported")]
    assert model.requests[-1].lines == {1: MAIN}


class Lenient(Verifier):
    def check_all(self, checks):
        return [Verification("supported", "entailed", "entailment", "rules+test") for _ in checks]


@pytest.mark.parametrize(("first", "second"), [(Lenient(), Verifier()), (Verifier(), Lenient())])
def test_a_filed_answer_is_the_same_with_or_without_the_entailment_model(model, first, second):
    model.script = stating(([1], "The main mirror measures about 600 mm in breadth."))
    earlier = engine(verifier=first).answer(QUESTION, EVIDENCE, None)
    assert (earlier[0].verdict == "supported") == isinstance(first, Lenient)
    assert engine(verifier=second).answer(QUESTION, EVIDENCE, earlier) == earlier


def test_edits_are_exact_pieces_of_one_line(model):
    page = f"# Mirrors\n\n{MAIN}\n{GUIDE}\n"
    pairs = [
        ("about", "roughly"),
        ("mirror", "glass"),
        ("absent", "x"),
        (page, "A new page."),
        ("", "x"),
        ("200", "200"),
    ]
    model.script = lambda _: {"edits": [{"old": old, "new": new} for old, new in pairs]}
    editor = engine()
    assert editor.propose_edits("Tidy up.", page, EVIDENCE) == [("about", "roughly")]
    assert len(editor.tally.rejected) == 4


def test_a_page_that_does_not_fit_is_not_sent(model):
    with pytest.raises(UsageError, match="context_tokens"):
        engine().propose_edits("Tidy up.", MAIN * 500, EVIDENCE)
    assert model.requests == []


SHED = {
    "shed.md": "# Shed\n\nThe roof was mended in May.\n\n## Power\n\nThe generator burns 3 litres of diesel an hour.",
    "hut.md": "# Hut\n\nThe hut roof is made of slate.",
}
DIESEL = "The generator burns 3 litres of diesel an hour."


def citing(request, text):
    found = [number for number, line in request.lines.items() if line == text]
    return {"statements": [{"passages": found, "statement": text}] if found else [], "searches": []}


def test_a_model_may_search_once_more_and_a_rebuild_asks_nothing_again(tmp_path, model):
    base = make_base(tmp_path, SHED)
    model.requests.clear()
    model.script = lambda request: citing(request, DIESEL) | {"searches": ["generator diesel"]}
    answer = base.query("How thirsty is the engine by the hut?", file_back=True)
    first, last = model.requests
    assert DIESEL not in first.prompt
    assert "leave it empty" in last.prompt
    assert (answer.answer, bool(answer.filed)) == (DIESEL, True)

    assert base.rebuild().published
    assert len(model.requests) == 2
    assert DIESEL in read(base, answer.filed[0])


def test_a_model_that_declines_is_believed_unless_a_sentence_has_the_whole_question(tmp_path, model, monkeypatch):
    base = make_base(tmp_path, SHED)
    model.script = stating()
    assert base.query("What is the hut roof made of?").answer == "The hut roof is made of slate."
    doubtful = "Which grade of diesel does the generator burn?"
    declined = base.query(doubtful)
    assert (declined.answered, declined.nearest[0].text) == (False, DIESEL)
    monkeypatch.setenv("KBC_MODEL", "embedded")
    assert base.query(doubtful).answered


def test_a_model_reads_only_the_sources_that_pass_the_filters(tmp_path, model):
    base = make_base(tmp_path, SHED)
    model.script = lambda request: {"statements": [], "searches": ["slate roof"]}
    model.requests.clear()
    base.query("What is the roof made of?", source="shed")
    assert [("mended" in request.prompt, "slate" in request.prompt) for request in model.requests] == [
        (True, False)
    ] * 2
