import textwrap

import pytest


def text(x, y, words, size=10, bold=False):
    return f"BT /{'B' if bold else 'R'} {size} Tf {x} {800 - y} Td ({words}) Tj ET\n"


def lines(x, y, texts):
    return [text(x, y + 12 * number, line) for number, line in enumerate(texts)]


def cells(y, rows, xs=(50, 150, 250)):
    return "".join(text(x, y + 20 * at, cell) for at, row in enumerate(rows) for x, cell in zip(xs, row, strict=True))


def rules(y, count, xs=(45, 145, 245, 345)):
    top, bottom = 814 - y, 814 - y - 20 * count
    level = [f"{xs[0]} {at} m {xs[-1]} {at} l S\n" for at in range(bottom, top + 1, 20)]
    return "".join(level + [f"{x} {top} m {x} {bottom} l S\n" for x in xs])


def pdf(*pages, turned=False):
    fonts = "/Font<</R<</Subtype/Type1/BaseFont/Helvetica>>/B<</Subtype/Type1/BaseFont/Helvetica-Bold>>>>"
    fonts = fonts.replace("/Subtype", "/Type/Font/Subtype")
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for content in pages:
        content = ("0 1 -1 0 800 0 cm\n" if turned else "") + content
        box = "/MediaBox[0 0 800 600]/Rotate 90" if turned else "/MediaBox[0 0 600 800]"
        objects.append(f"<</Type/Page/Parent 2 0 R{box}/Resources<<{fonts}>>/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(content)}>>\nstream\n{content}\nendstream")
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()


STORY = [f"On night {number} the crew opened the dome and logged {number * 7} faint stars." for number in range(1, 19)]


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("turned", [False, True])
def test_columns_are_read_down_whatever_the_order_in_the_file(read, count, turned):
    wrapped = textwrap.wrap(" ".join(STORY), 100 // count)
    height = -(-len(wrapped) // count)
    columns = [lines(40 + at * 540 // count, 130, wrapped[at * height :][:height]) for at in range(count)]
    across = "".join(column[row] for row in range(height) for column in reversed(columns) if row < len(column))
    document = read("a.pdf", pdf(text(220, 90, "Observing log", 20) + across, turned=turned))
    assert (document.title, [s.text for s in document.sentences]) == ("Observing log", STORY)


def test_words_are_rejoined_as_the_document_spells_them(texts):
    printed = ["The tele-", "scope took ten work-", "hours, and work-hours cost the Anglo-", "Dutch team money."]
    assert texts("a.pdf", pdf("".join(lines(50, 200, printed)))) == [
        "The telescope took ten work-hours, and work-hours cost the Anglo-Dutch team money."
    ]


def test_running_text_is_dropped_and_sentences_cross_pages(read):
    bodies = ["It began in May. The mirror was sent to the", "workshop in Leeds.", "It came back."]
    pages = [
        text(50, 40, "Annual report 2024") + text(50, 200, body) + text(280, 770, f"Page {number} of 3")
        for number, body in enumerate(bodies, 1)
    ]
    assert [(s.text, s.place, s.anchor) for s in read("a.pdf", pdf(*pages)).sentences] == [
        ("It began in May.", " p. 1", "page=1"),
        ("The mirror was sent to the workshop in Leeds.", " p. 1", "page=1"),
        ("It came back.", " p. 3", "page=3"),
    ]


@pytest.mark.parametrize("ruled", [True, False])
def test_a_table_keeps_its_headers_on_the_next_page(read, ruled):
    first = [["Part", "Mass", "Bay"], ["Main lens", "5 g", "A"], ["Cap", "", "B"], ["Rail", "9 t", "C"]]
    second = [["Dome", "4 t", "D"], ["Door", "1 t", "E"]]
    pages = [cells(200, rows) + (rules(200, len(rows)) if ruled else "") for rows in (first, second)]
    assert [(s.text, s.place) for s in read("a.pdf", pdf(*pages)).sentences] == [
        ("Part: Main lens; Mass: 5 g; Bay: A", " p. 1"),
        ("Part: Cap; Bay: B", " p. 1"),
        ("Part: Rail; Mass: 9 t; Bay: C", " p. 1"),
        ("Part: Dome; Mass: 4 t; Bay: D", " p. 2"),
        ("Part: Door; Mass: 1 t; Bay: E", " p. 2"),
    ]


def test_headings_and_raised_digits(read):
    page = (
        text(50, 150, "Pressure", bold=True)
        + text(50, 170, "10")
        + text(61.2, 166, "6", 6)
        + text(68, 170, "Pa is it.")
    )
    document = read("a.pdf", pdf(page + text(50, 200, "Heat", bold=True) + text(50, 220, "It is cold.")))
    assert [(s.text, s.section) for s in document.sentences] == [
        ("10⁶ Pa is it.", ("Pressure",)),
        ("It is cold.", ("Heat",)),
    ]


def test_pages_without_text_are_named(read, refusal):
    assert "pages 2-3, 5" in read("a.pdf", pdf(text(50, 200, "One."), "", "", text(50, 200, "Two."), "")).warnings[0]
    assert "scanned" in refusal("a.pdf", pdf(""))


def test_similar_lines_near_the_top_are_not_taken_for_headers(texts):
    written = [f"Bay {number} is empty." for number in (1, 2, 3)]
    assert texts("a.pdf", pdf(*(text(50, 50, line) for line in written))) == written


@pytest.mark.parametrize(("x", "every"), [(25, 1), (560, 1), (25, 5)])
def test_a_manuscripts_line_numbers_are_dropped(texts, x, every):
    wrapped = textwrap.wrap(" ".join(STORY), 45)
    numbers = [text(x, 130 + 12 * at, str(at + 1), 7) for at in range(len(wrapped)) if (at + 1) % every == 0]
    assert texts("a.pdf", pdf("".join(lines(60, 130, wrapped) + numbers))) == STORY


def test_a_tables_row_numbers_stay(texts):
    rows = [("No", "Part", "Mass"), *((str(number), "lens", "2 kg") for number in range(1, 8))]
    assert texts("a.pdf", pdf(cells(130, rows)))[-1] == "No: 7; Part: lens; Mass: 2 kg"


def test_a_drop_capital_joins_its_word(read):
    wrapped = textwrap.wrap(" ".join(STORY)[1:], 60)
    page = text(50, 142, "O", 30) + "".join(lines(75, 130, wrapped[:2]) + lines(50, 154, wrapped[2:]))
    document = read("a.pdf", pdf(text(220, 90, "Observing log", 20) + page))
    assert (document.title, [s.text for s in document.sentences]) == ("Observing log", STORY)
