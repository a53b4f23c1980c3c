import re

from bases import make_base, read, topics

PADDING = " ".join(
    f"On day {day} the crew walked to the shore and counted {day + 3} of the boats." for day in range(90)
)


def opening(base, name):
    return base.show(name).text.split("\n# ")[1].split("\n\n")[1]


def test_a_long_source_gives_what_it_defines_and_dwells_on_and_not_what_it_names(tmp_path):
    text = (
        f"# Notes from the coast\n\n{PADDING}\n\nSilt debt is a real worry. Millers fear silt debt in wet years. "
        "Silt debt refers to the mud that a pond gathers while nobody dredges it. A lease may forbid silt debt. "
        "We paid off the silt debt in spring. We wrote to Lowtide Bank about it. The URL of Lowtide Bank has changed. "
        "Nobody knows the URL. We asked Lowtide Bank for the URL."
    )
    base = make_base(tmp_path, {"coast.md": text})
    assert topics(base) == {"Silt debt"}
    assert "refers to the mud" in opening(base, "Silt debt")


def test_a_name_that_is_only_cited_is_no_topic(tmp_path):
    text = "Ponds fill up (Marsh et al., 2021). The rig follows Okafor and Marsh (2022). See Tab. {} and Sec. 2."
    assert topics(make_base(tmp_path, {"a.md": text.format(1), "b.md": text.format(2)})) == set()


def test_things_that_share_a_name_get_a_page_each(tmp_path):
    base = make_base(tmp_path, {
        "bird.md": "Kestrel is a falcon. Kestrel hunts voles. Kestrel nests in barns.",
        "boat.md": "Kestrel is a ferry. Kestrel carries forty cars. Kestrel sails daily.",
    })  # fmt: skip
    assert topics(base) == {"Kestrel (falcon)", "Kestrel (ferry)"}
    assert "cars" not in read(base, "wiki/topics/kestrel-falcon.md")
    assert "cars" in read(base, "wiki/topics/kestrel-ferry.md")


def test_two_descriptions_of_one_thing_share_a_page(tmp_path):
    base = make_base(tmp_path, {
        "a.md": "Kestrel is a ferry. Kestrel carries forty cars. Kestrel sails daily.",
        "b.md": "Kestrel is a ship. Kestrel sails at noon. Kestrel takes no more cars in winter.",
    })  # fmt: skip
    assert topics(base) == {"Kestrel"}


def test_a_large_collection_asks_for_more_than_two_mentions(tmp_path):
    sources = {f"{n}.md": f"Mill {n}00 is old. We sold its flour to Lowtide Bakery." for n in range(6)}
    sources |= {f"{n}.md": f"The pond was mapped with Weir Studio in year {n}." for n in (6, 7)}
    sources |= {f"{n}.md": f"We met Tam Brun{chr(97 + n)} there." for n in range(8, 25)}
    assert topics(make_base(tmp_path, sources)) == {"Lowtide Bakery"}


def test_the_page_of_a_long_talk_has_what_was_said_fluently(tmp_path):
    fluent = "Wheel {} grinds twelve sacks of barley during each spring tide."
    rambling = "And wheel {} is, it's like the you know barley sacks tide thing, right?"
    lines = [f"[{at}:00] {(rambling if at % 3 else fluent).format(at)}" for at in range(240)]
    page = read(make_base(tmp_path, {"talk.md": "\n\n".join(lines)}), "wiki/sources/talk.md")
    assert "grinds twelve sacks" in page
    assert "you know" not in page


def test_a_topic_that_very_many_sources_name_links_to_those_it_quotes_and_fifty_more(tmp_path):
    notes = {f"{day}.md": f"On night {day} the Heron Telescope took {day + 7} frames." for day in range(220)}
    text = "".join(file.read_text("utf-8") for file in make_base(tmp_path, notes).root.glob("wiki/topics/heron*"))
    quoted, linked = (set(re.findall(rf"{folder}/(\d+)\.md", text)) for folder in ("raw", "sources"))
    assert (quoted <= linked, len(linked - quoted)) == (True, 50)
