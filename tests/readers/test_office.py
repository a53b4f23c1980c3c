"""DOCX, PPTX, XLSX and EPUB, written by other libraries than those that read them where possible."""

import datetime
import io
import zipfile

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE


def saved(document):
    buffer = io.BytesIO()
    document.save(buffer)
    return buffer.getvalue()


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def fill(table, rows):
    for number, row in enumerate(rows):
        for column, text in enumerate(row):
            table.cell(number, column).text = text


def test_docx(read):
    word = docx.Document()
    word.core_properties.author = "Ana"
    word.add_heading("Handbook", 0)
    word.add_heading("Care", 1)
    word.add_paragraph("Wash the ").add_run("mirror").bold = True
    word.add_paragraph("Rope", style="List Bullet")
    table = word.add_table(3, 3)
    fill(table, [["Bay", "Part", "Mass"], ["North", "Lens", ""], ["", "Dome", "4 t"]])
    table.cell(1, 0).merge(table.cell(2, 0))
    document = read("a.docx", saved(word))
    assert (document.title, document.author) == ("Handbook", "Ana")
    assert [(s.text, s.place, s.kind, s.section, s.marked) for s in document.sentences] == [
        ("Wash the mirror", " para. 3", "prose", ("Care",), ("mirror",)),
        ("Rope", " para. 4", "item", ("Care",), ()),
        ("Bay: North; Part: Lens", " para. 6", "row", ("Care",), ()),
        ("Bay: North; Part: Dome; Mass: 4 t", " para. 7", "row", ("Care",), ()),
    ]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ([["Name", "Bo"], ["Town", "Oslo"]], ["Name: Bo", "Town: Oslo"]),
        ([["Term", "Meaning"], ["Dome", "A roof"]], ["Term: Dome; Meaning: A roof"]),
        ([["Part", "Mass"], ["Lens", "5 g"], ["Cap", "12 g"]], ["Part: Lens; Mass: 5 g", "Part: Cap; Mass: 12 g"]),
    ],
)
def test_two_columns_may_be_labels_and_values(texts, rows, expected):
    word = docx.Document()
    fill(word.add_table(len(rows), 2), rows)
    assert texts("a.docx", saved(word)) == expected


def run(text, style=""):
    return f'<w:r><w:rPr>{style}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


@pytest.mark.parametrize(
    ("inner", "expected"),
    [
        (f"{run('It is ')}<w:del>{run('5')}</w:del><w:ins>{run('6')}</w:ins>", [("It is 6", " para. 1")]),
        (
            f"<w:sdt><w:sdtContent>{run('Typed')}</w:sdtContent></w:sdt>{run('x', '<w:vanish/>')}",
            [("Typed", " para. 1")],
        ),
        (run("10") + run("6", '<w:vertAlign w:val="superscript"/>'), [("10⁶", " para. 1")]),
        (run("5 ") + '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>' + run("g"), [("5 μg", " para. 1")]),
        (
            "<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:r><m:t>2</m:t></m:r></m:den></m:f></m:oMath>",
            [("1/2", " para. 1")],
        ),
        (run("One. ") + "<w:r><w:lastRenderedPageBreak/></w:r>" + run("Two."), [("One.", " p. 1"), ("Two.", " p. 2")]),
    ],
)
def test_docx_runs(read, inner, expected):
    word = docx.Document()
    word.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w', 'm')}>{inner}</w:p>"))
    assert [(s.text, s.place) for s in read("a.docx", saved(word)).sentences] == expected


def test_pptx(read):
    deck = pptx.Presentation()
    slides = [deck.slides.add_slide(deck.slide_layouts[1]) for _ in range(3)]
    for slide, title in zip(slides, ["Review", "Parts", "Thanks"], strict=True):
        slide.shapes.title.text = title
    slides[0].placeholders[1].text = "It works\nIt is cheap"
    slides[0].notes_slide.notes_text_frame.text = "Smile."
    fill(slides[1].shapes.add_table(2, 2, 0, 0, 99, 99).table, [["Part", "Maker"], ["Lens", "Bo"]])
    data = CategoryChartData(number_format="0%")
    data.categories = ["May"]
    data.add_series("Clear", [0.25])
    slides[1].shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 99, 99, data)
    document = read("a.pptx", saved(deck))
    assert document.title == "Review"
    assert [(s.text, s.place, s.kind, s.section) for s in document.sentences] == [
        ("It works", " slide 1", "item", ()),
        ("It is cheap", " slide 1", "item", ()),
        ("Smile.", " slide 1 notes", "prose", ()),
        ("Part: Lens; Maker: Bo", " slide 2", "row", ("Parts",)),
        ("Category: May; Clear: 25%", " slide 2", "row", ("Parts",)),
        ("Thanks", " slide 3", "item", ()),
    ]


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (0.125, "0.0%", "12.5%"),
        (2.675, "0.00", "2.68"),
        (1234.5, '"$"#,##0.00', "$1,234.50"),
        (-1234.5, "#,##0;(#,##0)", "(1,235)"),
        (-5, "0;[Red]0", "-5"),
        (5, "#,##0.00\\ [$€-407]", "5.00 €"),
        (0, '_(* #,##0.00_);_(* (#,##0.00);_(* "-"??_);_(@_)', "-"),
        (2_500_000, '0.0,,"M"', "2.5M"),
        (501, "00000", "00501"),
        (5551234, "[<=9999999]###-####;(###) ###-####", "555-1234"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.5, "# ?/?", "1 1/2"),
        (True, "General", "TRUE"),
        (datetime.date(2024, 3, 5), "mm-dd-yy", "2024-03-05"),
        (datetime.date(2024, 3, 5), "d mmm yyyy", "5 Mar 2024"),
        (datetime.datetime(2024, 3, 5, 14, 7), "dd/mm/yyyy h:mm AM/PM", "05/03/2024 2:07 PM"),
        (datetime.time(9, 5), "hh:mm", "09:05"),
        (datetime.timedelta(hours=30, minutes=5), "[h]:mm", "30:05"),
    ],
)
def test_xlsx_values_are_as_shown(texts, value, code, shown):
    book = openpyxl.Workbook()
    book.active.append(["part", "value"])
    book.active.append(["Lens", value])
    book.active["B2"].number_format = code
    assert texts("a.xlsx", saved(book)) == [f"part: Lens; value: {shown}"]


def test_xlsx_layout_and_what_is_missing(read):
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Stock"
    for row in [["Stock in May"], [], ["bay", "part", "n"], ["North", "Lens", 2], [None, "Cap", "=C4*2"]]:
        sheet.append(row)
    sheet.merge_cells("A1:C1")
    sheet.merge_cells("A4:A5")
    book.create_sheet("Old").sheet_state = "hidden"
    document = read("a.xlsx", saved(book))
    assert [(s.text, s.place) for s in document.sentences] == [
        ("Stock in May", " Stock row 1"),
        ("bay: North; part: Lens; n: 2", " Stock row 4"),
        ("bay: North; part: Cap", " Stock row 5"),
    ]
    assert ["C5" in document.warnings[0], "Old" in document.warnings[1]] == [True, True]


BOOK = {
    "META-INF/container.xml": '<container><rootfile full-path="text/book.opf"/></container>',
    "text/book.opf": '<package><title>Domes</title><creator>Ana</creator><item id="a" href="a.xhtml"/>'
    '<item id="b" href="b%20c.xhtml"/><itemref idref="b"/><itemref idref="a"/></package>',
    "text/a.xhtml": "<html><body><h2>Later</h2><p>It fell.</p></body></html>",
    "text/b c.xhtml": '<html><head><title/></head><body><p>It <span class="pagenum">7</span>rose.</p></body></html>',
}


def test_epub(read):
    document = read("a.epub", zipped(BOOK))
    assert (document.title, document.author) == ("Domes", "Ana")
    assert [(s.text, s.place) for s in document.sentences] == [("It rose.", " part 1"), ("It fell.", " § Later")]


def test_a_protected_epub(refusal):
    protection = '<encryption><CipherReference URI="text/a.xhtml"/></encryption>'
    assert "encrypted" in refusal("a.epub", zipped(BOOK | {"META-INF/encryption.xml": protection}))


def test_an_archive_that_unpacks_too_large(refusal, monkeypatch):
    monkeypatch.setattr("kbc.readers.archive.MAX_UNPACKED_BYTES", 1 << 20)
    assert "unpacked" in refusal("a.epub", zipped(BOOK | {"text/a.xhtml": " " * (2 << 20)}))


def test_a_workbook_named_as_a_word_file(refusal):
    assert "workbook" in refusal("a.docx", saved(openpyxl.Workbook()))
