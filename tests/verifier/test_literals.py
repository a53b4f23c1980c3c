import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbc.verifier import Verifier
from kbc.verifier.literals import has_text, missing_literals

LOOP = 'Geoffrey Huntley published the loop on June 8, 2025. It cost $1,297.50, ran 3 million times and is "old hat".'


@pytest.mark.parametrize(
    ("claim", "evidence"),
    [
        ("It has five mirrors.", "There are 5 mirrors."),
        ("It has 205 mirrors.", "There are two hundred and five of them."),
        ("It weighs 0.2 kg.", "The weight is 200 g."),
        ("It weighs 200 g.", "Part: camera; Weight (g): 200"),
        ("It cost 297 dollars.", "The bill was $297."),
        ("It costs 50 to 100 dollars.", "Expect $50-100."),
        ("It is used by 60k projects.", "Over 60,000 projects use it."),
        ("It raised $2.5M.", "They got 2,500,000 dollars."),
        ("It cost $6,000.", "that was six grand"),
        ("It takes 30 minutes.", "It takes half an hour."),
        ("It has 1.5 million users.", "one and a half million users"),
        ("It opens at 10:00.", "It opens at ten."),
        ("Heavy Claude use is costly.", "Using Claude a lot costs money."),
        ("Context matters most.", "Input matters most."),
        ("一部の研究は三つの段階を挙げる。", "Some of the studies list phases."),
        ("It scored 67%.", "The score is 67.0 percent."),
        ("It passed 50% of the tests.", "Half of the tests passed."),
        ("It appeared in June 2026.", "Published 2026-06-08."),
        ("It ran from 2007 to 2011.", "The years were 2007-11."),
        ("It was built in the 1990s.", "It dates from 1994."),
        ("Two studies looked at it.", "Lee looked at it. So did Moss."),
        ("This is one reason to wait.", "So we wait."),
        ("That was Huntley's idea.", "Geoffrey Huntley thought of it."),
        ("The benchmark is SkillBench.", "and um skill bench is a benchmark"),
        ("He uses Claude Code.", "so I use cloud code for that"),
        ("It is sold in the United States.", "It is sold in the U.S."),
        ("It is a German design.", "It was designed in Germany."),
        ("Critics argue that it is slow.", "Some say that it is slow."),
        ('He calls it "a very good idea".', "It is a very, very um good idea."),
        ('He says "the loop … works".', "The loop mostly works."),
        ("Run `make <target>` first.", "First run make <target>."),
        ("See https://example.org/a.", "It is [here](https://example.org/a)."),
        ("Huntley veröffentlichte die Schleife am 8. Juni 2025 für 1.297,50 Dollar.", LOOP),
        ("Der Entwickler Huntley nennt die Technik „old hat“; sie lief 3 Millionen Mal.", LOOP),
        ("Huntley nutzt Schleifen als Werkzeug.", LOOP),
        ("Huntleyは2025年6月8日に公開し、300万回実行した。", LOOP),
        ("Хантли опубликовал цикл 8 июня 2025 года.", LOOP),
        ("Huntley julkaisi sen 8. kesäkuuta 2025, ja se ajettiin 3 miljoonaa kertaa.", LOOP),
        ("The dome in Munich has 5 mirrors.", "Die Kuppel in München hat fünf Spiegel."),
        ("Soseki was born in 1867 and wrote 14 novels.", "漱石は1867年に生まれ、十四の小説を書いた。"),
    ],
)
def test_a_literal_may_change_its_form(claim, evidence):
    assert missing_literals(claim, evidence) == []


@pytest.mark.parametrize(
    ("rule", "claim", "evidence"),
    [
        ("number", "It has 71 mirrors.", "It has 17 mirrors."),
        ("number", "It has two mirrors.", "It has three mirrors."),
        ("number", "It killed seven visitors.", "It fell."),
        ("number", "It weighs 200 g.", "It weighs 1,200 g."),
        ("number", "It weighs 1,200 g.", "It weighs 1.200 g."),
        ("number", "It cost $3 billion.", "It cost $3 million."),
        ("number", "It needs Python 3.1.", "It needs Python 3.10."),
        ("unit", "It weighs 200 kg.", "It weighs 200 g."),
        ("unit", "It weighs 200 g.", "It had 200 visitors."),
        ("unit", "It cost €297.", "It cost $297."),
        ("unit", "Keep it under 60 words.", "Keep it under 60 lines."),
        ("unit", "It works at 5 °C.", "It works at -5 °C."),
        ("date", "It came out in June 2025.", "It came out in July 2025 and was revised in June 2026."),
        ("date", "It opened on 4 May 1962.", "It opened in May 1962."),
        ("name", "Napoleon won the prize.", "He won the prize."),
        ("name", "Parsons says that it is slow.", "It is slow."),
        ("name", "Einstein discovered radium.", "Curie discovered radium."),
        ("number", "主鏡は三枚ある。", "主鏡は五枚ある。"),
        ("name", "Ann Lee built it.", "Lee built it."),
        ("name", "It was built by Maria.", "It was built by Mario."),
        ("name", "It is sold in Austria.", "It is sold in Australia."),
        ("name", "It runs on an H100.", "It runs on an A100."),
        ("name", "The rules are in notes.md.", "The rules are in a file."),
        ("quotation", 'He calls it "a dead end".', LOOP),
        ("quotation", 'He says "works … the loop".', "The loop mostly works."),
        ("quotation", "Run `make clean`.", "Run make."),
        ("link", "See https://example.org/a.", "See https://example.org/about."),
        ("link", "See the [[loop]].", LOOP),
        ("link", "It is a loop.[^1]", LOOP),
        ("link", "It is a <b>loop</b>.", LOOP),
        ("link", "It is a loop. <!-- or not", LOOP),
        ("date", "Huntley veröffentlichte die Schleife im Juli 2025.", LOOP),
        ("number", "Die Schleife kostete 1.279,50 Dollar.", LOOP),
        ("name", "Die Schleife stammt von Geoffrey Miller.", LOOP),
        ("name", "Die Schleife läuft auf OpenAI.", LOOP),
        ("quotation", "Er nennt die Technik „einen alten Hut“.", LOOP),
        ("name", "Pocockは2025年に公開した。", LOOP),
        ("number", "Huntleyは30万回実行した。", LOOP),
        ("name", "Le miroir est fabriqué par Dupont.", "Le miroir est fabriqué par Martin."),
    ],
)
def test_a_literal_that_the_passages_lack_is_refused(rule, claim, evidence):
    assert rule in [objection.rule for objection in missing_literals(claim, evidence)]


def test_the_reason_names_what_is_missing():
    (objection,) = missing_literals("It has 71 mirrors.", "It has 17 mirrors.")
    assert objection.reason == "the passages do not have the number 71"


def test_the_context_gives_the_speaker_and_the_date():
    claim, evidence = "In June 2026, Kun Chen's memory file had only 27 lines.", "There is only 27 lines."
    assert missing_literals(claim, evidence, "A workflow\nKun Chen\n2026-06-08") == []
    assert {objection.rule for objection in missing_literals(claim, evidence)} == {"name", "date"}


@pytest.mark.parametrize(
    ("claim", "context", "expected"),
    [
        ("He won the prize.", "", ("supported", True, "quote", False)),
        ("Napoleon won the prize.", "Napoleon", ("supported", True, "rules", False)),
        ("Napoleon won the prize.", "", ("unverified", False, "", True)),
        ("The award went to him.", "", ("unverified", True, "", False)),
    ],
)
def test_a_result_says_who_checked_and_whether_a_judge_may(claim, context, expected):
    result = Verifier().check(claim, "He won the prize.", context)
    assert (result.verdict, result.literals, result.checked_by, result.vetoes_judge) == expected


_PIECES = "1,200 0.5 1.2.3 ٣ ½ 十 万 3万 1.2.3万 two hundred second $ % kg May 2026-06-08 Ann İ ß \" ' ` [[ - , . 主"
_TEXT = st.one_of(st.text(max_size=30), st.lists(st.sampled_from(_PIECES.split()), max_size=10).map(" ".join))


@given(_TEXT, _TEXT)
def test_any_text_has_its_own_literals(text, other):
    assert missing_literals(text, text) == []
    assert all(objection.reason for objection in missing_literals(text, other))


@pytest.mark.parametrize(
    ("text", "expected", "found"),
    [
        ("It weighs 200 g.", "200 g", True),
        ("It weighs 200\u00a0G, not 1,200 g", "200 g", True),
        ("It weighs 1,200 g.", "200 g", False),
        ("It weighs 1.200 g.", "200 g", False),
        ("It weighs 1 200 g.", "200 g", False),
        ("It weighs 0.200 g.", "200 g", False),
        ("It holds 200 gallons.", "200 g", False),
        ("It costs 200.50.", "200", False),
        ("It works at -5 °C.", "5 °C", False),
        ("From 1990-1998.", "1998", True),
        ("A category.", "cat", False),
        ("В МОСКВЕ.", "москве", True),
        ("Москвежилстрой", "москве", False),
        ("主鏡は２００グラムです。", "200グラム", True),
        ("主鏡は1200グラムです。", "200グラム", False),
        ("किताबें", "किताब", False),
        ("Anything.", " ", False),
    ],
)
def test_expected_text_is_whole_words_and_numbers(text, expected, found):
    assert has_text(text, expected) is found
