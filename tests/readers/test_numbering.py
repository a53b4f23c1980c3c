import io

import docx
import pptx
from docx.oxml import parse_xml
from lxml import etree

W = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def saved(file):
    file.save(stream := io.BytesIO())
    return stream.getvalue()


def test_word_clauses_keep_their_automatic_numbers(read):
    document = docx.Document()
    forms = [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerRoman", "(%3)"), ("bullet", "o")]
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for at, (style, text) in enumerate(forms)
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="7"/></w:lvlOverride>'
    document.part.numbering_part.element.extend(
        [
            parse_xml(f'<w:abstractNum {W} w:abstractNumId="90">{levels}</w:abstractNum>'),
            parse_xml(f'<w:num {W} w:numId="90"><w:abstractNumId w:val="90"/></w:num>'),
            parse_xml(f'<w:num {W} w:numId="91"><w:abstractNumId w:val="90"/>{restart}</w:num>'),
        ]
    )
    clauses = [(90, 0), (90, 1), (90, 2), (90, 2), (90, 3), (90, 0), (90, 1), (91, 0), (91, 0)]
    for number, level in clauses:
        properties = document.add_paragraph("Pay.")._p.get_or_add_pPr()
        properties.append(parse_xml(f'<w:numPr {W}><w:ilvl w:val="{level}"/><w:numId w:val="{number}"/></w:numPr>'))
    labels = [s.text.removesuffix("Pay.").strip() for s in read("a.docx", saved(document)).sentences]
    assert labels == ["1.", "1.1", "(i)", "(ii)", "", "2.", "2.1", "7.", "8."]


def test_slides_keep_their_numbered_steps_and_hidden_ones_are_only_reported(read):
    deck = pptx.Presentation()
    for steps in (["Pay 9 euros."], ["Pay 6 euros.", "Go in."]):
        frame = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 99, 99).text_frame
        frame.text = "\n".join(steps)
        for paragraph in frame.paragraphs:
            properties = paragraph._p.get_or_add_pPr()
            etree.SubElement(properties, properties.tag.replace("pPr", "buAutoNum"), type="alphaLcParenR")
    deck.slides[0]._element.set("show", "0")
    document = read("a.pptx", saved(deck))
    assert [(s.text, s.place) for s in document.sentences] == [
        ("a) Pay 6 euros.", " slide 2"),
        ("b) Go in.", " slide 2"),
    ]
    assert document.warnings == ["Hidden slides are not read: slide 1."]
