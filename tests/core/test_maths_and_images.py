from bases import make_base, read, write
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from kbc.markdown.inline import escape, plain_text, visible


def test_a_formula_stays_maths_and_a_price_stays_text(tmp_path):
    base = make_base(tmp_path, {"a.md": "The flow is $q_t = e^{-\\mu t}$ or $a*b*c$.\n\nIt costs $5 or $6."})
    page = read(base, "wiki/sources/a.md")
    assert "$q_t = e^{-\\mu t}$ or $`a*b*c`$" in page
    assert "\\$5 or \\$6" in page
    assert not base.lint().findings


@given(
    st.lists(st.sampled_from([*"$$$$ x_*`\\[]()<>&{}!=^#", "<b>", "](a)", "&amp;", "\\mu"]), max_size=12).map("".join)
)
def test_nothing_between_dollar_signs_can_act_on_the_page(text):
    text = " ".join(f"A ${text}$ b".split())
    assert visible(escape(text)) == plain_text(escape(text)) == text
    assert {child.type for child in MarkdownIt().parse(escape(text))[1].children} <= {"text", "code_inline"}


def test_a_source_page_shows_the_pictures_that_are_in_raw(tmp_path):
    base = make_base(tmp_path, {"first.md": "The wheel turns."})
    for path in ("raw/notes/pics/old wheel.png", "raw/files/race.png", "secret.png"):
        write(base, path, "")
    note = "It turns.\n\n![Wheel](pics/old%20wheel.png) ![[race.png]] ![[gone.png]] ![x](../../secret.png)"
    write(base, "raw/notes/mill.md", note)
    base.compile()
    images = [line for line in read(base, "wiki/sources/notes/mill.md").split("\n") if "![" in line]
    assert images == [
        "- ![Wheel](../../../raw/notes/pics/old%20wheel.png)",
        "- ![race.png](../../../raw/files/race.png)",
    ]
    assert not base.lint().findings
