"""What the engine makes of a model's claims about a source."""

import random
import re
from dataclasses import asdict

import pytest
from scripted_model import LIES, Liar, completion, error, honest

from kbc.compiler.engine import EmbeddedEngine
from kbc.compiler.model import ModelEngine
from kbc.config import LlmSettings
from kbc.errors import ModelError
from kbc.models.llm import Llm
from kbc.readers import read_document
from kbc.text.size import estimate_tokens
from kbc.verifier import Verification, Verifier

PATH = "raw/handbook.md"
HANDBOOK = """# Handbook

The main mirror is about 600 mm wide. It is recoated every five years.

In 1998, the Harlow Astronomy Society (HAS) bought the dome from Mira Okafor. The shutter does not open in rain.
Dew may damage the coating. The dome holds up to 12 visitors.

## Upkeep

Never do these:

- Wipe the mirror with a cloth.

| Part | Years |
|---|---|
| Belt | 3 |

```
park --all
```
"""


def long_text(paragraphs=40):
    pick = random.Random(1).choice
    return "# Survey\n\n" + "\n\n".join(
        " ".join(
            f"In {1900 + n}, the {pick(['north', 'south', 'old'])} station at {pick(['Harlow', 'Tarn', 'Quay'])} "
            f"logged {n * 7 + m} {pick(['meteors', 'comets', 'eclipses'])} with its telescope."
            for m in range(5)
        )
        for n in range(paragraphs)
    )


def document(text):
    return read_document(PATH, text.encode())


def engine(root=None, verifier=None, instructions="", name="scripted", **settings):
    return ModelEngine(Llm(name, LlmSettings(**settings), root), verifier or Verifier(), instructions, 0.25)


def extract(text=HANDBOOK, earlier=None, **options):
    return engine(**options).extract({PATH: document(text)}, {PATH: earlier} if earlier else {})[PATH]


def claiming(*claims, **rest):
    """Each claim is (lines, text) or (lines, text, labels)."""
    items = [{"sentences": lines, "claim": text, **dict(*labels)} for lines, text, *labels in claims]
    return lambda _: {"claims": items, **rest}


def texts(extraction):
    return [fact.text for fact in extraction.facts]


def embedded_facts(text):
    return EmbeddedEngine(0.25).extract({PATH: document(text)}, {})[PATH].facts


def test_honest_paraphrases_become_facts_in_source_order(model):
    facts = extract().facts
    reworded = {fact.text: fact for fact in facts if fact.text != fact.evidence}
    assert reworded["The main mirror is recoated every five years."].quote.endswith("It is recoated every five years.")
    assert reworded["The main mirror is approximately 600 mm wide."].summary
    assert {fact.verifier for fact in reworded.values()} == {"rules"}
    assert [fact.sentences for fact in facts] == sorted(fact.sentences for fact in facts)


def test_a_copied_sentence_does_not_displace_the_claim_that_resolves_its_pronoun(model):
    assert texts(extract("The mirror is old. It is recoated every five years.")) == [
        "The mirror is old.",
        "The mirror is recoated every five years.",
    ]


def test_a_sentence_cited_only_for_a_name_does_not_stand_in_for_a_rejected_claim(model):
    text = "Tomas Okafor owns about 12 lathes.\n\nOkafor replaced the motor of the dome shutter in 2024."
    model.script = claiming(
        ([1], "Tomas Okafor owns approximately 12 lathes."),
        ([1, 2], "Tomas Okafor replaced the motor of the dome shutter in 2025.", {"topics": ["dome shutter"]}),
    )
    assert [(fact.text, fact.topics) for fact in extract(text).facts] == [
        ("Tomas Okafor owns approximately 12 lathes.", ()),
        ("Okafor replaced the motor of the dome shutter in 2024.", ("dome shutter",)),
    ]


def test_an_article_that_belongs_to_a_name_stays(model):
    model.script = claiming(([1], "Not so.", {"topics": ["The Hague", "The Heron Telescope"]}))
    assert extract("The Heron Telescope was made in The Hague.").facts[0].topics == ("The Hague", "Heron Telescope")


def test_no_lie_becomes_a_fact_or_a_label(model):
    model.script = liar = Liar()
    checked = engine()
    extraction = checked.extract({PATH: document(HANDBOOK)}, {})[PATH]
    assert {kind for kind, _ in liar.told} == {*LIES, "wrong line", "absent line"}
    assert texts(extraction) == [fact.text for fact in embedded_facts(HANDBOOK)]
    assert "Zarkov" not in str(asdict(extraction))
    assert extraction.aliases == []
    assert (checked.tally.proposed, checked.tally.accepted) == (len(liar.told), 0)
    assert sorted(r.claim for r in checked.tally.rejected if r.reason) == sorted(text for _, text in liar.told)


def test_rows_and_code_are_kept_without_being_sent(model):
    kept = {fact.kind: fact.text for fact in extract().facts}
    assert (kept["row"], kept["code"].strip()) == ("Part: Belt; Years: 3", "park --all")
    assert "Belt" not in model.requests[0].prompt
    assert "park" not in model.requests[0].prompt


def test_a_list_item_keeps_the_line_that_negates_it(model):
    model.script = claiming(([8], "Wipe the mirror with the cloth."))
    assert [fact.standalone for fact in extract().facts if "Wipe" in fact.text] == [
        "Never do these: Wipe the mirror with a cloth."
    ]


def test_a_model_that_picks_an_introduction_gets_its_example_too(model):
    def picks_it_too(request):
        picked = [{"sentences": [n], "claim": text} for n, text in request.lines.items() if text.endswith(":")]
        return {"claims": honest(request)["claims"] + picked}

    model.script = picks_it_too
    kept = texts(extract(long_text() + "\n\nSee e.g. below:\n\n```\npark --all\n```\n"))
    assert [text.strip() for text in kept[-2:]] == ["See e.g. below:", "park --all"]


def test_a_short_source_loses_nothing_to_a_true_but_partial_claim(model):
    text = "The dome was built in 1998, and the shutter was replaced in 2011."
    model.script = claiming(([1], "The dome was built in 1998.", {"topics": ["dome"]}))
    [fact] = extract(text).facts
    assert (fact.text, fact.topics) == (text, ("dome",))


@pytest.mark.parametrize("script", [claiming(), claiming(([2], "Cheese is blue.")), Liar()])
def test_a_weak_model_gives_all_that_the_embedded_engine_does(model, script):
    model.script = script
    embedded = embedded_facts(long_text())
    assert {fact.id for fact in embedded} <= {fact.id for fact in extract(long_text()).facts}


def test_a_repeated_claim_counts_once_and_cites_only_what_it_draws_on(model):
    model.script = claiming(*[([1, 3, 4, 6], "The dome holds at most 12 visitors.")] * 5)
    checked = engine()
    facts = checked.extract({PATH: document(HANDBOOK)}, {})[PATH].facts
    assert [fact.quote for fact in facts if "12" in fact.text] == ["The dome holds up to 12 visitors."]
    assert (checked.tally.proposed, checked.tally.accepted) == (1, 1)


def test_true_scraps_do_not_crowd_out_the_embedded_choice(model):
    text = long_text().replace(
        " telescope.", " telescope, and the keeper then wrote a full report for the county board."
    )
    model.script = lambda request: {
        "claims": [
            {"sentences": [n], "claim": re.search(r"the (.*?) with", line)[1]} for n, line in request.lines.items()
        ]
    }
    facts = extract(text).facts
    assert any(fact.text != fact.evidence for fact in facts)
    assert {fact.id for fact in embedded_facts(text)} <= {fact.id for fact in facts}


def test_a_model_that_covers_enough_is_not_topped_up(model):
    facts = extract(long_text()).facts
    assert len(facts) > 50
    embedded = embedded_facts(long_text())
    assert {fact.sentences for fact in embedded} - {fact.sentences for fact in facts}
    assert sum(fact.summary for fact in facts) == 1


@pytest.mark.parametrize(
    ("offered", "topics", "heading"),
    [
        (
            {"topics": ["Mira Okafor", "mira okafor", "Handbook"], "heading": "history"},
            ("Mira Okafor", "Handbook"),
            "History",
        ),
        ({"topics": ["main mirror", "Paris", "the", ""], "heading": "the dome"}, (), "The dome"),
        ({"topics": ["The shutter does not open", "open in rain."], "heading": "damage the coating."}, (), ""),
        ({"topics": ["The dome", "the shutter"], "heading": "Dome"}, ("dome", "shutter"), ""),
        ({"topics": ["Okafor Society"], "heading": "Okafor damage"}, (), ""),
        ({"topics": [], "heading": "Does not"}, (), ""),
        ({"topics": ["[dome](https://example.org)"], "heading": "<b>dome</b>"}, (), ""),
    ],
)
def test_labels_must_stand_near_the_cited_sentence(model, offered, topics, heading):
    model.script = claiming(([3], "Not so.", offered))
    [fact] = [fact for fact in extract().facts if "Okafor" in fact.text]
    assert (fact.topics, fact.heading) == (topics, heading)


@pytest.mark.parametrize(
    ("sentence", "topic", "alias", "holds"),
    [
        ("The Harlow Astronomy Society (HAS) meets here.", "Harlow Astronomy Society", "HAS", True),
        ("The primary mirror, also called the big glass, is old.", "big glass", "primary mirror", True),
        ("Mira Okafor (Norway) won.", "Mira Okafor", "Norway", False),
        ("Mira Okafor met Tom Reed.", "Mira Okafor", "Tom Reed", False),
        ("The dome is not called the shed.", "dome", "shed", False),
    ],
)
def test_an_alias_needs_a_sentence_that_gives_it(model, sentence, topic, alias, holds):
    model.script = claiming(aliases=[{"topic": topic, "alias": alias}])
    assert extract(sentence).aliases == [(topic, alias)] * holds


@pytest.mark.parametrize(
    ("text", "offered", "title"),
    [
        ("The main mirror is old.", "Main mirror", "Main mirror"),
        ("It is old.", "Main mirror", ""),
        ("Observers must not touch the main mirror.", "Touch the main mirror", ""),
        (HANDBOOK, "dome", ""),
    ],
)
def test_a_title_is_grounded_and_only_fills_a_gap(model, text, offered, title):
    model.script = claiming(title=offered)
    assert extract(text).title == title


@pytest.mark.parametrize("context_tokens", [1024, 4096, 200_000])
@pytest.mark.parametrize(
    "text", [long_text(), "鏡は五年ごとに磨かれる。" * 600 + "\n\n" + "x" * 90_000], ids=["English", "Japanese"]
)
def test_prompt_and_reply_fit_the_context(model, context_tokens, text):
    extraction = extract(text, context_tokens=context_tokens, instructions="For stargazers. " * 900)
    assert extraction.complete
    assert model.requests
    for request in model.requests:
        assert "For stargazers." in request.prompt
        assert 100 < request.body["max_tokens"] <= context_tokens - estimate_tokens(request.prompt) * 1.2


def test_a_move_costs_no_call_and_an_appended_paragraph_costs_one(model, tmp_path):
    extract(long_text(), root=tmp_path)
    calls = len(model.requests)
    engine(tmp_path).extract({"raw/moved/other.md": document(long_text())}, {})
    assert len(model.requests) == calls > 3
    extract(long_text() + "\n\nThe survey ended.", root=tmp_path)
    assert len(model.requests) == calls + 1


def test_a_cut_off_chunk_is_split_and_the_split_is_remembered(model, tmp_path, monkeypatch):
    model.script = lambda request: completion('{"claims": [', "length") if len(request.lines) > 15 else honest(request)
    first = extract(long_text(), root=tmp_path)
    assert max(len(request.lines) for request in model.requests) > 30
    assert sum(fact.text != fact.evidence for fact in first.facts) > 50
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.delenv("OPENAI_API_KEY")
    assert extract(long_text(), root=tmp_path) == first


def test_a_model_that_is_always_cut_off_fails_after_a_few_splits(model):
    model.script = lambda _: completion('{"claims": [', "length")
    assert "cut off" in extract(long_text(6)).message
    assert len(model.requests) == 15


def test_one_failed_chunk_fails_its_source_alone(model):
    model.script = lambda request: error(500, "Oops") if "In 1920" in request.prompt else honest(request)
    results = engine().extract({"raw/survey.md": document(long_text()), PATH: document(HANDBOOK)}, {})
    assert isinstance(results["raw/survey.md"], ModelError)
    assert results[PATH].complete


def test_embedded_facts_stand_in_for_an_agent(tmp_path):
    extraction = extract(long_text(), root=tmp_path, name="agent")
    assert not extraction.complete
    assert extraction.facts == embedded_facts(long_text())


class Entailing(Verifier):
    """Stands for the models extra: it has an opinion on one synonym."""

    def __init__(self, verdict="supported"):
        super().__init__()
        self._verdict = verdict

    def check_all(self, checks):
        decided = Verification(self._verdict, "entailment", "entailment", "rules+test")
        return [decided if "recorded" in check[0] else Verifier().check(*check) for check in checks]


def with_synonyms(request):
    reply = honest(request)
    for claim in reply["claims"][::2]:
        claim["claim"] = claim["claim"].replace("logged", "recorded")
    return reply


@pytest.mark.parametrize("text", [long_text(2), long_text()], ids=["short", "long"])
@pytest.mark.parametrize(
    ("first", "second"), [(Entailing(), Verifier()), (Verifier(), Entailing()), (Entailing(), Entailing())]
)
def test_a_rebuild_gives_the_same_facts_with_or_without_the_entailment_model(model, text, first, second):
    model.script = with_synonyms
    earlier = extract(text, verifier=first)
    assert any("recorded" in claim for claim in texts(earlier)) == isinstance(first, Entailing)
    assert extract(text, earlier, verifier=second) == earlier


def test_a_verifier_that_is_present_may_change_its_verdict(model):
    model.script = with_synonyms
    earlier = extract(long_text(2), verifier=Entailing())
    assert "recorded" in str(texts(earlier))
    assert "recorded" not in str(texts(extract(long_text(2), earlier, verifier=Entailing("unverified"))))
