"""An answer has to give what was asked for, not only the question's words."""

import pytest

from kbc.query.retrieve import retrieve

FARM = {
    "Barn": "The barn stands 80 m below the silo. The barn door takes 20 seconds to open.\nThe barn is painted red.",
    "Mill": "Long Acre Mill is a water mill. A baker, Hana Roth, founded it in 1902.\nThe mill was sold in 1950.",
    "Talk on crop rotation": (
        "Welcome. So, this talk is on crop rotation. Who knows what crop rotation is?\n"
        "Crop rotation is the practice of growing another crop on a field each year."
    ),
    "Fields": "The east field was drained because the clay held water.\nThe west field is fenced.",
    "Tools": "The plough weighs 300 kg.\nWe bought a harrow last spring.\nThe tractor is red.",
}


@pytest.fixture(scope="module")
def farm(indexed):
    return indexed(FARM)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What is crop rotation?", "Crop rotation is the practice"),
        ("Who founded the mill?", "Hana Roth"),
        ("When was the mill sold?", "1950"),
        ("Why was the east field drained?", "because the clay"),
        ("How heavy is the plough?", "300 kg"),
        ("Is the west field fenced?", "is fenced"),
    ],
)
def test_the_sentence_of_the_right_kind_leads_the_answer(farm, question, answer):
    found = retrieve(farm, question)
    assert found.answerable
    assert answer in found.answer[0].text


@pytest.mark.parametrize(
    ("question", "missing"),
    [
        ("How tall is the silo?", "a length"),
        ("How heavy is the tractor?", "a weight"),
        ("What is a harrow?", "a definition"),
        ("Who painted the barn?", "a person"),
        ("Why is the west field fenced?", "a reason"),
        ("When was Hana Roth born?", "a date or a time"),
    ],
)
def test_a_near_miss_says_what_it_lacks(farm, question, missing):
    found = retrieve(farm, question)
    assert (found.answerable, found.relevant, found.missing) == (False, True, missing)


def test_a_statement_with_a_question_word_in_it_is_no_question(indexed):
    statement = "The baker who founded the mill knew how many sacks it could grind."
    found = retrieve(
        indexed({"Mill": f"{statement}\nThe baker Hana Roth founded the mill to grind 40 sacks."}), statement
    )
    assert (found.answerable, found.hits[0].text) == (True, statement)


def test_a_comparison_needs_both_sides(farm):
    assert not retrieve(farm, "Which is heavier, the plough or the baler?").answerable


def test_a_name_picks_the_source_and_the_other_words_the_place(indexed):
    index = indexed(
        {
            "Orchard diary, by Ivo Lind": "Spring came late.\n" * 9 + "I stopped spraying because the bees were dying.",
            "Spraying": "Many growers stopped spraying because it costs too much.",
        }
    )
    assert "bees" in retrieve(index, "Why did Ivo Lind stop spraying?").answer[0].text


@pytest.mark.parametrize(
    ("text", "question", "answer"),
    [
        ("春茶是什么？堆肥是腐熟的有机肥料。堆肥要每周翻一次。", "什么是堆肥？", "有机肥料"),
        ("这里有什么？水稻在五月插秧。小麦在十月播种。", "小麦什么时候播种？", "十月"),
        ("도서관은 월요일에 쉽니다. 식당은 정오에 엽니다.", "도서관이 언제 쉬나요?", "월요일"),
        ("Der Hof ist alt. Die Lieferzeit beträgt zwei Wochen.", "Wie lang ist die Zeit für die Lieferung?", "zwei"),
        ("Der Hof ist alt. Das Dach der Scheune ist aus Schiefer.", "Woraus ist das Scheunendach?", "Schiefer"),
        ("Сад очень старый. Новую теплицу построили соседи.", "Кем построена новая теплица?", "соседи"),
        ("La ferme est vieille. Les chevaux mangeaient du foin.", "Que mange le cheval de la ferme ?", "foin"),
    ],
)
def test_question_words_endings_and_compounds_of_other_languages(indexed, text, question, answer):
    found = retrieve(indexed({"N": text}), question)
    assert found.answerable
    assert answer in found.answer[0].text
