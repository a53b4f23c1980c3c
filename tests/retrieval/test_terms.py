import pytest

from kbc.text.language import looks_english
from kbc.text.terms import content_terms, terms


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mirrors RECOATED", ["mirror", "recoat"]),
        ("C, C++ and C#.", ["c", "c++", "and", "c#"]),
        ("mw-2 mw-3", ["mw", "2", "mw", "3"]),
        ("Grey’s Café", ["grey", "cafe"]),
        ("1,200.5 600mm v. 3.11.", ["1200.5", "600", "mm", "v", "3.11"]),
        ("ＡＢＣ１２", ["abc12"]),
        ("梅雨はGPUで", ["梅雨", "雨は", "gpu", "で"]),
        ("ｶﾞｽ", ["ガス"]),
        ("แมว", ["แม", "มว"]),
        ("हिन्दी भाषा।", ["हिन्द", "भाष"]),
        ("Ёлки ёлку новый новой", ["елк", "елк", "нов", "нов"]),
        ('" * \ud800 \x00', []),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected


def test_content_terms_keep_negations_and_words_whose_stem_is_a_stop_word():
    assert content_terms("The cans are not in it") == ["can", "not"]


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("sensor", True),
        ("Who founded Los Angeles?", True),
        ("What is the meaning of 梅雨 in the report?", True),
        ("梅雨はいつですか", False),
        ("Сколько весит датчик?", False),
        ("Wie schwer ist der Sensor?", False),
        ("Quel est le poids du capteur ?", False),
    ],
)
def test_language(text, english):
    assert looks_english(text) is english
