import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kbc.verifier import Verifier
from kbc.verifier.literals import missing_literals
from kbc.verifier.plants import plants, stock_passages

ENGLISH = stock_passages("", 12)
GERMAN = [
    ("Der Spiegel wiegt 48 kg, und die Kamera wiegt nur 2 kg. Die Kuppel wird bei Regen geschlossen.", "Sternwarte"),
    ("Das Brot ruht über Nacht im kalten Keller. Der Ofen bleibt an Feiertagen aus.", "Bäckerei"),
    ("Ein Chor probt in einem alten Bahnhof. Viele Sänger kommen aus den Dörfern jenseits der Grenze.", "Chor"),
]
JAPANESE = [
    ("主鏡の重さは48キロで、カメラの重さは2キロである。雨の日にはドームを閉じる。", "天文台"),
    ("パン生地は冷たい地下室で一晩寝かせる。祝日には窯に火を入れない。", "製パン所"),
    ("合唱団は古い駅舎で練習している。国境の向こうから通う歌手も多い。", "合唱団"),
]
SEEDS = [str(number) for number in range(8)]


def cited(plant, passages):
    return " ".join(passages[at][0] for at in plant.cites), "\n".join(passages[at][1] for at in plant.cites)


@pytest.mark.parametrize(
    "passages",
    [ENGLISH, GERMAN, JAPANESE, [("The dome is shut.", "")], [("雨が降る。", "")], [("Part: lens; Weight: 2 g", "")]],
)
def test_any_batch_gets_its_plants_and_each_passes_the_literals(passages):
    for seed in SEEDS:
        found = plants(passages, [("It is so.", (0, len(passages) - 1))], 6, 4, seed)
        assert sorted(plant.true for plant in found) == [False] * 6 + [True] * 4
        assert len({plant.sentence for plant in found}) == 10
        assert not any(missing_literals(plant.sentence, *cited(plant, passages)) for plant in found)


@pytest.mark.parametrize("passages", [ENGLISH, GERMAN, JAPANESE])
def test_the_rules_prove_no_fault(passages):
    faults = [plant for seed in SEEDS for plant in plants(passages, [], 6, 0, seed)]
    assert not [one for one in faults if Verifier().check(one.sentence, *cited(one, passages)).verdict == "supported"]


def test_the_seed_decides_the_plants():
    assert plants(ENGLISH, [], 6, 4, "a") == plants(ENGLISH, [], 6, 4, "a") != plants(ENGLISH, [], 6, 4, "b")


def test_a_batch_has_every_kind():
    kinds = {plant.kind for plant in plants(ENGLISH, [], 6, 4, "a")}
    assert kinds == {"reversed", "swapped", "overstated", "invented", "true"}


def shared_words(sentence, passage):
    words = set(re.findall(r"\w+", sentence.lower()))
    return len(words & set(re.findall(r"\w+", passage.lower()))) / len(words)


@pytest.mark.parametrize(
    "approves",
    [
        lambda sentence, passage: sentence in passage,
        lambda sentence, passage: shared_words(sentence, passage) > 0.6,
        lambda sentence, passage: shared_words(sentence, passage) > 0.8,
        lambda sentence, passage: " not " not in sentence,
        lambda sentence, passage: len(sentence) < 100,
    ],
)
def test_a_judge_of_form_fails(approves):
    for seed in SEEDS:
        found = plants(ENGLISH, [], 6, 4, seed)
        approved = [plant.true for plant in found if approves(plant.sentence, cited(plant, ENGLISH)[0])]
        assert not all(approved) or len(approved) < 2


def test_a_real_item_gets_no_twin_while_there_is_other_material():
    real = [("Batteries, charged overnight, power the ferry.", (0,))]
    assert not [seed for seed in SEEDS for plant in plants(ENGLISH, real, 6, 4, seed) if "batteries" in plant.sentence]


@pytest.mark.parametrize(
    "sentence",
    [
        "Some mirrors are coated with silver in the workshop.",
        "The dome is shut if the wind rises in the night.",
        "The warden doubts that the dome is safe for visitors.",
    ],
)
def test_no_sentence_is_denied_whose_denial_may_hold_too(sentence):
    assert "reversed" not in {plant.kind for seed in SEEDS for plant in plants([(sentence, "")], [], 4, 0, seed)}


@pytest.mark.parametrize(
    "sentence",
    [
        "The mirrors of the telescope weigh 20 kg and 48 kg.",
        "The warden has (2) a key to the dome, and (3) a lamp.",
        "There is a gap between 3 spare mirrors and 25 of them.",
    ],
)
def test_numbers_whose_order_says_nothing_are_not_swapped(sentence):
    passages = [(sentence, "")]
    assert "swapped" not in {plant.kind for seed in SEEDS for plant in plants(passages, [], 4, 0, seed)}


@settings(max_examples=40, deadline=None)
@given(st.lists(st.text(max_size=80), max_size=3))
def test_any_text_will_do_as_a_passage(texts):
    passages = [(text, "") for text in texts]
    assert all(plant.cites[-1] < len(passages) for plant in plants(passages, [], 2, 2, "a"))
