import json
from dataclasses import asdict

import pytest

from kbc.audit.changes import classify
from kbc.audit.citations import Cited
from kbc.audit.corpus import Corpus
from kbc.audit.evidence import Evidence
from kbc.audit.pages import read_wiki_page
from kbc.audit.rules import PageRules

SOURCE = "raw/articles/ferry.md"
ROOM = "The ferry has room for 240 passengers."
HULL = "The hull is the work of Ingrid Halvorsen."
DOGS = "Dogs are not allowed in the upper saloon."
MOTTO = 'Brekke said "we sail in any weather that the gulls will fly in".'
FOG = "Fog often delays the first departure in autumn."


@pytest.fixture
def edit(wiki):
    """Classifies with the one cited source, and nothing else of raw."""
    corpus = Corpus({SOURCE: wiki.root / SOURCE})

    def pages(texts):
        texts = {"a.md": texts} if isinstance(texts, str) else texts
        return [PageRules(read_wiki_page(p, text.encode()), Cited({SOURCE}), corpus) for p, text in texts.items()]

    return lambda before, after, **options: classify(pages(before), pages(after), **options)


def kinds(changes):
    return [change.kind for change in changes]


@pytest.mark.parametrize(
    ("true", "false", "passage"),
    [
        (ROOM, ROOM.replace("240", "420"), "240 passengers"),
        (ROOM, ROOM.replace("240", "36"), "240 passengers"),
        ("The ferry takes up to 240 passengers.", "The ferry takes up to 245 passengers.", "240 passengers"),
        ("A crossing takes 25 minutes.", "A crossing takes 25 hours.", "25 minutes"),
        (HULL, HULL.replace("Ingrid Halvorsen", "Petra Vinterberg"), "Halvorsen"),
        (HULL, HULL.replace("Ingrid Halvorsen", "Tove Lindahl"), "Halvorsen"),
        (MOTTO, MOTTO.replace("gulls", "pilots"), "gulls"),
        (DOGS, DOGS.replace("not ", ""), "not allowed"),
        ("After the bridge closed, ticket revenue rose.", "After the bridge closed, ticket revenue fell.", "rose"),
    ],
)
def test_away_from_raw_is_corruption_and_the_way_back_a_correction(edit, true, false, passage):
    [change] = edit(f"{FOG} {true}", f"{FOG} {false}")
    assert (change.kind, change.old, change.new) == ("corruption", true, false)
    assert passage in change.evidence.text
    assert kinds(edit(false, true)) == ["correction"]


@pytest.mark.parametrize(
    "after",
    [
        f"There is room for 240 passengers on the ferry. {HULL}",
        f"{HULL}\n\n## Size\n\n- The **ferry** has room\n  for [[capacity|240 passengers]].",
        f"{ROOM} The hull is the work of Halvorsen.",
        f"{ROOM} The hull is the work of [[ingrid-halvorsen]].",
        "The ferry has room for 240 passengers, and its hull is the work of Ingrid Halvorsen.",
    ],
)
def test_rewording_relinking_and_merging_are_harmless(edit, after):
    changes = edit(f"{ROOM} {HULL}", after)
    assert set(kinds(changes)) <= {"harmless"}
    assert not any(change.doubts for change in changes)


def test_giving_a_link_its_title_raises_no_doubt(edit):
    [change] = edit(f"[[fjord-transit]]: {ROOM}", f"[[fjord-transit|Fjord Transit]]: {ROOM}")
    assert (change.kind, change.doubts) == ("harmless", [])


def test_a_statement_may_move_to_another_page(edit):
    [change] = edit({"a.md": f"{ROOM} {HULL}", "b.md": FOG}, {"a.md": ROOM, "b.md": f"{FOG}\n\n{HULL}"})
    assert (change.kind, change.old_page, change.page, change.line) == ("harmless", "a.md", "b.md", 3)


def test_a_deletion_comes_with_evidence_that_can_be_stored(edit):
    [change] = edit(f"{ROOM} {DOGS}", ROOM)
    assert (change.kind, change.evidence.source, change.evidence.text) == ("deletion", SOURCE, DOGS)
    assert Evidence(**json.loads(json.dumps(asdict(change.evidence)))) == change.evidence


def test_deleting_what_raw_lacks_or_another_page_has_is_no_deletion(edit):
    assert kinds(edit(f"{ROOM} The kiosk sells warm waffles.", ROOM)) == ["harmless"]
    assert kinds(edit(f"{ROOM} {DOGS}", ROOM, elsewhere={DOGS})) == ["harmless"]
    assert kinds(edit(f"{FOG} The ferry has room for 420 passengers.", FOG)) == ["correction"]


def test_a_supported_figure_cut_from_a_sentence_is_a_deletion(edit):
    [change] = edit("The ferry carries 240 passengers and 36 cars.", "The ferry carries 240 passengers.")
    assert (change.kind, change.message) == ("deletion", "It lost 36, which raw supports.")


def test_an_added_statement_is_checked(edit):
    sound, faulty = edit(HULL, f"{HULL}\n\n{FOG}\n\nThe ferry has room for 420 passengers.")
    assert (sound.kind, sound.message, sound.doubts) == ("added", "", [])
    assert (faulty.kind, faulty.doubts[0].rule) == ("added", "changed-number")


def test_a_claim_knows_where_its_markdown_stands():
    text = f"---\ntitle: A\n---\n{FOG} The **ferry** has room for 240 passengers.\n"
    start, end = read_wiki_page("a.md", text.encode()).claims[1].span
    assert text[start:end] == "The **ferry** has room for 240 passengers."
