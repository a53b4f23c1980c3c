import textwrap
from itertools import zip_longest

import pytest

LEFT = (
    "Tide mills store the rising sea behind a wall and release it through a wheel when the water outside has fallen. "
    "We measured eleven such mills along one estuary over three winters and compared their output with the old "
    "ledgers. Every mill ground less flour than its ledger claimed for the same season."
)
RIGHT = (
    "Silt explains most of the difference between the ledgers and our own figures for the estuary. "
    "A pond that nobody dredges loses a tenth of its volume in each decade of ordinary use. "
    "The millers knew this and wrote the cost of dredging into every lease that we could find."
)
TOP = """arXiv:2101.00001v2 [physics.hist-ph] 4 Mar 2021

          T IDE M ILLS AND THE S ILT
              IN T HEIR P ONDS

     Ines Varga1,2    Olek Brun2    Tam Oyelaran1
        1University of Lowtide    2Mill Institute
             {varga,brun}@example.org

Abstract

We count the tide mills of an estuary and weigh the silt in their ponds.

1 Introduction

"""
END = """

References

[1] A. Weir, B. Leat, and C. Race. Ponds of the coast are all silted. Mill Press, 1999.
"""


def columns(gap=lambda row: 4, left=LEFT):
    rows = zip_longest(textwrap.wrap(left, 48), textwrap.wrap(RIGHT, 48), fillvalue="")
    return "\n".join((one.ljust(48) + " " * gap(at) + other).rstrip() for at, (one, other) in enumerate(rows))


def stated(document):
    return [sentence.text for sentence in document.sentences if sentence.is_content]


@pytest.mark.parametrize("name", ["2101.00001.md", "2101.00001.txt"])
def test_a_paper_has_its_title_authors_and_date(read, name):
    document = read(name, TOP + columns() + END)
    assert document.title == "Tide Mills and the Silt in Their Ponds"
    assert (document.author, document.date) == ("Ines Varga, Olek Brun, Tam Oyelaran", "2021-03-04")


@pytest.mark.parametrize("gap", [lambda row: 4, lambda row: 2 + row * 5 % 13], ids=["straight", "ragged"])
def test_columns_are_read_one_after_the_other_and_nothing_else_is_stated(read, gap):
    document = read("paper.md", TOP + columns(gap) + END)
    assert " ".join(stated(document)[1:]) == f"{LEFT} {RIGHT}"
    assert not document.warnings


def test_a_quote_from_a_column_is_the_files_own_lines(read):
    source = TOP + columns() + END
    silt = next(sentence for sentence in read("paper.md", source).sentences if sentence.text.startswith("Silt"))
    assert (silt.place, silt.section) == (":16", ("Introduction",))
    assert source[silt.start :].startswith(silt.quote.split("\n")[0])
    assert all(line in source for line in silt.quote.split("\n"))


def test_references_and_affiliations_can_still_be_searched(read):
    aside = " ".join(s.text for s in read("paper.md", TOP + columns() + END).sentences if not s.is_content)
    assert "Ponds of the coast" in aside
    assert "University of Lowtide" in aside


def test_columns_that_touch_are_withheld_and_counted(read):
    merged = (
        "The wheel turns only while the pond can de- The sluice is opened by a boy who sleeps\n"
        "liver more water than the race takes away. beside it through the whole of the win-\n"
        "Nobody has measured the loss until today. ter and is paid in flour for the work."
    )
    document = read("paper.md", TOP + columns() + "\n\n" + merged + END)
    assert "sluice" not in " ".join(stated(document))
    assert "% of the text is garbled" in document.warnings[0]


def test_words_are_rejoined_and_compounds_keep_their_hyphen(read):
    body = (
        "A breast-shot wheel suits an estuary well, and the estu-\n"
        "ary suits the mill, because in most places the breast-\n"
        "shot design works with very little fall."
    )
    assert stated(read("paper.txt", TOP + body + END))[1] == (
        "A breast-shot wheel suits an estuary well, and the estuary suits the mill, because in most places the "
        "breast-shot design works with very little fall."
    )


def test_a_sentence_goes_on_past_the_page_number_and_a_figure(read):
    body = (
        "Every one of the ponds was sounded twice in each winter, and\n"
        "the second sounding always showed that the floor of\n\n   1\n\n"
        "depth   0   2   4\nyear  1990  2000\n\nFigure 1: Depth of a pond over the years.\n\n"
        "the pond had risen since the first one was taken."
    )
    assert stated(read("paper.txt", TOP + body + END))[1].endswith(
        "the floor of the pond had risen since the first one was taken."
    )


def test_a_number_in_a_table_is_no_heading(read):
    body = "Mills are old.\n\n7 Wheels Turning\n\n2 Method\n\nWe sounded the ponds.\n\n2.1 Tools\n\nWe used a pole."
    assert read("paper.txt", TOP + body + END).sentences[-2].section == ("Method", "Tools")
