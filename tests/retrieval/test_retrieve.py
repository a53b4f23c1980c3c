import random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from kbc.query.retrieve import retrieve


@pytest.fixture(scope="module")
def filler():
    """Thousands of paragraphs in made-up words, all with two real ones."""
    chance = random.Random(1)
    words = ["".join(chance.choices("bdfgklmz", k=7)) for _ in range(3000)]
    return {
        f"Log {number}": "\n".join(f"The station noted {' '.join(chance.sample(words, 8))}." for _ in range(50))
        for number in range(100, 200)
    }


@pytest.fixture(scope="module")
def large(indexed, notes, filler):
    return indexed(notes | filler)


@pytest.fixture(scope="module", params=["one note", "ten notes", "thousands of paragraphs"])
def any_size(request, indexed, notes, large):
    note = "The sensor weighs 200 g. The main mirror is a 600 mm paraboloid. School visits began in 2019."
    return {"one note": indexed({"Note": note}), "ten notes": indexed(notes)}.get(request.param, large)


def quoted(index, question):
    found = retrieve(index, question)
    assert found.answerable
    return [hit.text for hit in found.hits if hit.needed]


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How much does the sensor weigh?", "200 g"),
        ("How heavy is the sensor?", "200 g"),
        ("What is the weight of the sensor?", "200 g"),
        ("Please tell me about the main mirror", "600 mm"),
        ("What is the main mirror?", "600 mm"),
        ("How wide is the main mirror?", "600 mm"),
        ("What do we know about the mirror?", "600 mm"),
        ("Can you explain how the main mirror works?", "600 mm"),
        ("mirror", "600 mm"),
        ("parabloid", "600 mm"),
        ("When did school visits begin?", "2019"),
    ],
)
def test_an_ordinary_question_gets_one_sentence(any_size, question, answer):
    [text] = quoted(any_size, question)
    assert answer in text


@pytest.mark.parametrize(
    "question",
    [
        "What is the capital of France?",
        "Who won the 2019 Rugby World Cup?",
        "What is the main export of Brazil?",
        "How much does a blue whale weigh?",
        "What is it?",
        "zebra",
        "",
    ],
)
def test_an_unrelated_question_is_declined(any_size, question):
    assert not retrieve(any_size, question).answerable


@pytest.mark.parametrize(
    ("question", "parts"),
    [
        ("What is written in C++?", ["scheduler"]),
        ("What is written in C#?", ["display"]),
        ("How deep is mw-2?", ["mw-2"]),
        ("How deep is mw-3?", ["mw-3"]),
        ("Which is heavier, the sensor or the camera?", ["200 g", "950 g"]),
        ("Is mw-2 deeper than mw-3?", ["mw-2", "mw-3"]),
        ("Where was the designer of the camera born?", ["Haddad designed", "Tunis"]),
        ("Where is the company that built the sensor based?", ["built by Acme", "Leeds"]),
    ],
)
@pytest.mark.parametrize("size", ["ten notes", "large"])
def test_what_an_answer_quotes(indexed, notes, large, size, question, parts):
    texts = quoted(large if size == "large" else indexed(notes), question)
    assert len(texts) == 1 if len(parts) == 1 else len(texts) <= 4, texts
    assert all(part in " ".join(texts) for part in parts), texts


def test_a_source_that_disagrees_is_quoted_too(indexed, notes):
    index = indexed(notes | {"Audit": "We checked the stock. The sensor weighs 800 g."})
    texts = quoted(index, "How much does the sensor weigh?")
    assert sorted(texts) == ["The sensor weighs 200 g.", "The sensor weighs 800 g."]


@pytest.mark.parametrize(
    ("text", "question", "answer"),
    [
        ("望遠鏡は山にある。センサーの重さは200グラムです。", "センサーの重さは？", "200"),
        ("犬が走る。黒い猫が眠る。", "猫", "猫"),
        ("กล้องอยู่บนภูเขา\nเซ็นเซอร์หนัก200กรัม", "เซ็นเซอร์หนักเท่าไร", "200"),
        ("Die Kuppel ist weiß. Der Spiegel wiegt 80 kg.", "Wie viel wiegt der Spiegel?", "80"),
    ],
)
def test_other_languages(indexed, text, question, answer):
    assert answer in quoted(indexed({"N": text}), question)[0]


def test_terms_too_common_to_read_through_still_find_passages(large):
    assert len(retrieve(large, "station noted").hits) == 10
    assert retrieve(large, "station kettle").hits[0].source == "Kitchen"


def test_a_title_finds_its_own_source_before_those_that_mention_it(indexed):
    index = indexed({"RFC 8: Style": "Lines are short.", "RFC 9: Text": "This RFC makes UTF-8 the default."})
    assert retrieve(index, "RFC 8").hits[0].source == "RFC 8: Style"


def test_a_whole_sentence_finds_itself(indexed, notes, sentences):
    index = indexed(notes)
    for text in notes.values():
        for sentence in sentences(text):
            assert retrieve(index, sentence.text).hits[0].text == sentence.text


@given(
    words=st.lists(st.text() | st.sampled_from(["sensor", "camera", "OR", "NEAR(", '"', "*", "body:", "'"])),
    limit=st.integers(0, 12),
)
@example(words=["\ud800", "sensor\x00", "x" * 100_000], limit=10)
def test_any_text_is_a_safe_query(large, words, limit):
    hits = retrieve(large, " ".join(words), limit).hits
    scores = [hit.score for hit in hits]
    assert len({(hit.source, hit.number) for hit in hits}) == len(hits) <= limit
    assert scores == sorted(scores, reverse=True)
    assert all(0 <= score <= 1 for score in scores)
