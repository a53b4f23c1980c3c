import pytest
from verifier.claim_cases import UNFAIR

from kbc.config import LocalModelSettings
from kbc.models.local import load_local_models
from kbc.verifier import Verifier

PARAPHRASE = ("Volunteers look after the mirror.", "The mirror is maintained by a group of unpaid volunteers.")


class Scripted:
    """A model that gives every pair the same scores."""

    settings = LocalModelSettings(entailment="scripted")

    def __init__(self, scores):
        self.scores, self.calls = scores, []

    def entail(self, pairs):
        self.calls.append(pairs)
        return self.scores and [self.scores] * len(pairs)


@pytest.mark.parametrize(
    ("scores", "verdict", "verifier"),
    [
        ((1, 0, 0), "supported", "rules+scripted"),
        ((0, 1, 0), "unverified", "rules+scripted"),
        ((0, 0, 1), "contradicted", "rules+scripted"),
        (None, "unverified", "rules"),
    ],
)
def test_the_model_decides_a_paraphrase_in_one_call(scores, verdict, verifier):
    model = Scripted(scores)
    results = Verifier(model).check_all([(*PARAPHRASE, "")] * 2)
    assert [(result.verdict, result.verifier) for result in results] == [(verdict, verifier)] * 2
    assert len(model.calls) == 1


@pytest.mark.parametrize(("claim", "evidence"), [case[1:] for case in UNFAIR if case[0] not in ("-", "roles")])
def test_a_model_that_believes_anything_overrides_no_firm_rule(claim, evidence):
    assert Verifier(Scripted((1, 0, 0))).check(claim, evidence).verdict != "supported"


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("Faber won a prize.", "Low Tide, a novel of the sea, was published by Faber in 1984 and won a prize."),
        ("Tom Okafor was a poet.", "Ann Lee was an English poet and composer, the second child of Tom Okafor."),
        ("Tom Okafor directed Harbour.", "Harbour is a 1968 crime film directed by Ann Lee and scored by Tom Okafor."),
        ("Ann Okafor won.", "After a long and bitter contest that split the town, Ann Lee lost and Tom Okafor won."),
        ("Ann Lee is a poet.", "Ann Lee played the poet Eve Moss in a long and popular television series."),
        ("Ann Lee was suffering.", "In the long wet winter the crew under Ann Lee was suffering from cold and hunger."),
        ("The marsh is drained.", "The majority of the marsh is drained by two steam pumps and a long narrow canal."),
        ("Ann Lee plays chess.", "Ann Lee is a former chess player who was the mayor of Leeds."),
    ],
)
def test_no_model_may_give_a_deed_to_somebody_else(claim, evidence):
    assert Verifier(Scripted((1, 0, 0))).check(claim, evidence).verdict != "supported"


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("The dome is shut.", "It rains. The dome is shut."),
        ("The dome was shut in May.", "The dome was shut in May by the warden."),
        ("主鏡は軽い。", "主鏡は重い。"),
        ("Der Spiegel ist leicht.", "Der Spiegel ist schwer."),
        ("The mirror is light.", "Der Spiegel ist schwer."),
    ],
)
def test_the_model_is_not_asked_what_rules_settle_or_it_cannot_read(claim, evidence):
    model = Scripted((1, 0, 0))
    assert Verifier(model).check(claim, evidence) == Verifier().check(claim, evidence)
    assert model.calls == []


@pytest.mark.models
def test_the_real_model_passes_paraphrases_and_nothing_unfair(tmp_path):
    verifier = Verifier(load_local_models(LocalModelSettings(), tmp_path))
    assert verifier.check(*PARAPHRASE).verdict == "supported"
    results = verifier.check_all([(claim, evidence, None) for _, claim, evidence in UNFAIR])
    assert [case for case, result in zip(UNFAIR, results, strict=True) if result.verdict == "supported"] == []
