import pytest

from kbc.verifier import Disagreement, find_disagreements


def between(first, second):
    return find_disagreements([("a.md", first), ("b.md", second)])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The main mirror is recoated every five years.", "We recoat the main mirror every three years."),
        ("The mirror is recoated every five years.", "Volunteers recoat the main mirror every 18 months."),
        ("The mirror weighs 200 g.", "The mirror of the telescope weighs about 800 g."),
        ("The mirror weighs 200 g.", "The mirror weighs 200 kg."),
        ("The society has 140 members.", "There are 95 members in the society."),
        ("The observatory was founded in 1962.", "Ann Lee founded the observatory in 1964."),
        ("The dome opened on 4 May 1962.", "The dome was opened in June 1962."),
        ("Kestrel was built in 1962.", "Kestrel was built in 1971."),
        ("The society meets on Tuesdays.", "The society meets on Fridays."),
        ("The dome is heated.", "The dome isn't heated."),
        ("Visitors can use the telescope.", "Visitors cannot use the telescope."),
        ("Name: Alpha; Mass: 200 g", "Name: Alpha; Mass: 800 g"),
        ("Name: Alpha; Mass: 200 g; Width: 5 cm", "Model: Alpha; Colour: red; Width: 9 cm; Mass: 800 g"),
        ("Name: Alpha; Mass (g): 200", "Name: Alpha; Mass: 0.8 kg"),
        ("Name: Alpha; Mass: 200 g; Built: 1962", "Name: Alpha; Mass: 200 g; Built: 1964"),
        ("Name: Alpha; Heated: yes", "Name: Alpha; Heated: no"),
        ("Year: 2019; Members: 40", "Year: 2019; Members: 45"),
        (
            "The main mirror is recoated every five years.",
            "The main mirror is recoated every three years. "
            "It was last recoated in March 2024, with a layer of aluminium 100 nm thick.",
        ),
        ("The dome is old. The mirror weighs 200 g. It is round.", "The mirror weighs 800 g. This is a lot."),
        ("主鏡の重さは200グラムである。", "主鏡の重さは800グラムである。"),
    ],
)
def test_a_disagreement_is_found_either_way_round(first, second):
    assert len(between(first, second)) == len(between(second, first)) == 1


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("The mirror weighs 200 g.", "The mirror weighs 0.2 kg."),
        ("The mirror weighs 205 g.", "The mirror weighs about 200 g."),
        ("The mirror weighs 300 g.", "The mirror weighs more than 200 g."),
        ("The mirror weighs 200 g.", "The spare mirror weighs 800 g."),
        ("The mirror weighs 200 g.", "The mirror weighs 800 g with its cell."),
        ("The dome opened in 1962.", "The dome opened on 4 May 1962."),
        ("The club had 40 members in 2019.", "The club had 65 members in 2021."),
        ("The club had 40 members in 2019.", "The club had 40 members in 2021."),
        ("Python 3.8 was released in 2019.", "Python 3.9 was released in 2020."),
        ("The feature was added in Python 3.8.", "The feature was added in Python 3.9."),
        ("Step 1 takes the cover off.", "Step 2 takes the cover off."),
        ("It weighs 200 g when dry.", "It weighs 800 g when dry."),
        ("This proposal was accepted in 2019.", "This proposal was accepted in 2020."),
        ("The code is available at [1].", "The code is available at [2]."),
        ("The tool runs on Linux.", "The tool does not run on Windows."),
        ("The tool runs.", "The tool does not run on Windows."),
        ("Ann trusts Bob.", "Bob does not trust Ann."),
        ("The dome is old. It weighs 200 kg.", "The mirror is old. It weighs 800 kg."),
        ("Name: Alpha; Mass: 200 g", "Name: Beta; Mass: 800 g"),
        ("Name: Alpha; Mass: 200 g", "Name: Alpha; Mass: 0.2 kg; Payload: 800 g"),
        ("Name: Alpha; Year: 2019; Members: 40", "Name: Alpha; Year: 2021; Members: 65"),
        ("Name: Alpha; Site: north; Mass: 200 g", "Name: Alpha; Site: south; Mass: 800 g"),
        ("Year: 2019; Members: 40", "Year: 2020; Members: 45"),
        ("The dome may leak.", "The dome may not leak."),
    ],
)
def test_no_false_alarm(first, second):
    assert between(first, second) == between(second, first) == []


def test_only_different_sources_disagree():
    light, heavy = "The mirror weighs 200 g.", "The mirror weighs 800 g."
    found = find_disagreements([("a", light), ("a", heavy), ("b", "The dome is shut."), ("b", light)])
    assert found == [Disagreement(1, 3, "one source says 800 g and the other says 200 g")]


def test_a_form_that_each_source_fills_in_is_no_dispute():
    assert find_disagreements([(str(n), f"The meeting lasted {n} hours.") for n in range(2, 7)]) == []


def test_a_first_cell_that_repeats_names_no_row():
    rows = [("a", "Site: north; Rain: 5 mm"), ("a", "Site: north; Rain: 7 mm"), ("b", "Site: north; Rain: 9 mm")]
    assert find_disagreements(rows) == []


def test_one_dissent_among_many_repeats_is_found_and_a_form_is_no_dispute():
    repeats = [(f"day-{n}", "The main mirror weighs 48 kg.") for n in range(500)]
    form = [(f"day-{n}", f"The telescope ran for {n + 2} minutes.") for n in range(500)]
    found = find_disagreements([*repeats, *form, ("workshop", "The main mirror weighs 84 kg.")])
    assert {pair.second for pair in found} == {1000}
