import pytest

from kbc import KnowledgeBase
from kbc.errors import UsageError

SOURCES = {
    "minutes/spring.md": (
        "---\ntitle: Spring minutes\nauthor: Mira Holt\ndate: 2024-04-07\n---\n## Kiln\n\n"
        "The kiln is a gas oven for firing stoneware. The kiln is cleaned every three weeks. The door sticks in winter."
    ),
    "minutes/autumn.md": (
        "---\ntitle: Autumn minutes\nauthor: Otto Brand\ndate: 2025-10-01\n---\nThe kiln is cleaned every five weeks."
    ),
    "shelves.md": "# Shelves\n\nThe shelves stand 2 m from the kiln.",
}


@pytest.fixture
def base(tmp_path):
    for name, text in SOURCES.items():
        path = tmp_path / "raw" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    base = KnowledgeBase.init(tmp_path)
    base.compile()
    return base


def test_filters_narrow_a_search_and_a_question(base):
    def found(**filters):
        return sorted({hit.source.rpartition("/")[2] for hit in base.search("kiln", **filters).hits})

    assert found(source="minutes/*.md") == found(source="MINUTES") == ["autumn.md", "spring.md"]
    assert found(author="holt") == found(until="2024-04") == found(since="2024", until="2024") == ["spring.md"]
    assert found(since="2024-04-08") == ["autumn.md"]
    assert base.search("kiln", author="nobody").notices == ["No source passes the filters."]
    assert "1 source without a date" in base.search("kiln", since="2020").notices[0]
    assert base.query("How often is the kiln cleaned?", since="2025").answer == "The kiln is cleaned every five weeks."
    for dates in ({"since": "last week"}, {"until": "2024-13"}, {"since": "2025", "until": "2024"}):
        with pytest.raises(UsageError):
            base.search("kiln", **dates)


def test_a_whole_passage_comes_with_its_context_and_an_id_for_each_part(base):
    [hit] = base.search("kiln door", passages=True, author="Holt").hits
    assert (hit.title, hit.author, hit.date, hit.section) == ("Spring minutes", "Mira Holt", "2024-04-07", ["Kiln"])
    assert hit.text == SOURCES["minutes/spring.md"].rpartition("\n")[2]
    assert [base.show(part.fact).text for part in hit.parts] == [part.text for part in hit.parts]


def test_a_near_miss_is_shown_and_not_filed(base):
    answer = base.query("How tall is the kiln?", file_back=True)
    assert (answer.answered, answer.statements, answer.filed, answer.exit_code) == (False, [], [], 1)
    assert answer.missing == "a length"
    assert "kiln" in answer.nearest[0].text
    assert base.query("What is the capital of France?").nearest == []


def test_the_sources_disagree_only_on_what_was_asked(base):
    assert base.query("How often is the kiln cleaned?").answer.startswith("The sources disagree.")
    assert base.query("What is the kiln?").answer == "The kiln is a gas oven for firing stoneware."


def test_what_the_sources_say_comes_source_by_source(base):
    answer = base.query("What do my sources say about the kiln?")
    assert answer.by_source
    titles = [line.removeprefix("The sources disagree. ").partition(":")[0] for line in answer.answer.splitlines()]
    assert sorted(titles) == ["Autumn minutes", "Shelves", "Spring minutes"]


def test_a_search_warns_of_changed_and_missing_sources(base):
    (base.root / "raw/shelves.md").unlink()
    (base.root / "raw/minutes/autumn.md").write_text("Changed.", encoding="utf-8")
    changed, missing = base.search("kiln").notices
    assert changed.startswith("raw/minutes/autumn.md is no longer as pinned")
    assert missing.startswith("raw/shelves.md is missing")
