"""What small elements of a page stand for: formulas, footnote marks, and the numbers and boxes before list items."""

import re

from lxml import etree

from kbc.readers.numbering import numeral

Element = etree._Element

_MATH_FORMS = {"mfrac": "/", "msup": "^", "msub": "_"}
_TEX_PICTURES = {"latex", "tex", "math", "equation", "ql-img-inline-formula"}
_MARK = re.compile(r"[\[(]?(?:\d{1,3}|[a-z]|[ivx]{1,4}|[*†‡]+|note \d+)[\])]?")
_NOTE_NAME = re.compile(
    r"(?i)foot-?note|end-?note|noteref|(?<![a-z])(?:fn|ftnt?|edn|note|cite|ref|bib|sidenote)(?![a-z])"
)
_RAISED_STYLE = re.compile(r"vertical-align\s*:\s*super")
_OWN_BOX = re.compile(r"display\s*:\s*(?:block|flex|grid|table-cell|list-item)")
_ENDING = re.compile(r"(?:e?s|e?d|ing|ly|e?rs?|est|n|i?ans?|ic|al|is[mt]s?|ese|ish|en|e|th|st|nd|rd)\b")
_LIST_STYLES = {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "lower-roman": "i", "upper-roman": "I"}


def classes(element: Element | None) -> set[str]:
    return set() if element is None else set((element.get("class") or "").split())


def is_tex_script(element: Element) -> bool:
    return element.tag == "script" and (element.get("type") or "").startswith("math/tex")


def formula(element: Element) -> str | None:
    """Between dollar signs if the page has its TeX; None for an element that is no formula."""
    if is_tex_script(element):
        tex = element.text or ""
    elif element.tag == "img" and classes(element) & _TEX_PICTURES:
        tex = element.get("alt") or ""
    elif element.tag == "math":
        notes = [
            note.text or "" for note in element.iter("annotation") if "tex" in (note.get("encoding") or "").lower()
        ]
        tex = notes[0] if notes else element.get("alttext") or ""
        if not tex.strip():
            return _linear(element)
    else:
        return None
    tex = re.sub(r"^\{\\(?:display|text)style (.*)\}$", r"\1", " ".join(tex.split())).strip("$ ")
    return f"${tex}$" if tex else ""


def _linear(element: Element) -> str:
    shown = (child for child in element if isinstance(child.tag, str) and not child.tag.startswith("annotation"))
    parts = [_linear(child) for child in shown]
    grouped = [part if len(part) < 2 or part.isalnum() else f"({part})" for part in parts]
    if element.tag in _MATH_FORMS:
        return _MATH_FORMS[element.tag].join(grouped)
    if element.tag in ("msubsup", "munderover", "munder") and len(parts) > 1:
        return parts[0] + "".join(sign + part for sign, part in zip("_^", grouped[1:], strict=False)) + " "
    if element.tag == "mroot" and len(parts) == 2:
        return f"{grouped[0]}^(1/{grouped[1]})"
    text = (element.text or "").strip() + {"mtable": "; ", "mtr": ", "}.get(element.tag, "").join(parts)
    return f"√({text})" if element.tag == "msqrt" else text


def is_note_mark(element: Element, written: str, before: str) -> bool:
    """Whether `written`, the element's text, only points to a footnote. `before` is the character in front of it."""
    written = written.strip()
    if element.tag == "sup":
        return len(written) <= 5 and (element.find(".//a") is not None or bool(re.fullmatch(r"\[\w{1,3}\]", written)))
    if element.tag == "a" and element.find(".//sup") is not None and not (element.text or "").strip():
        return len(written) <= 5 and not "".join(sup.tail or "" for sup in element.iter("sup")).strip()
    if not _MARK.fullmatch(written):
        return False
    fragment = (element.get("href") or "").partition("#")[2]
    names = " ".join(element.get(key) or "" for key in ("class", "role", "rel", "epub:type"))
    is_named_so = bool(_NOTE_NAME.search(f"{names} {fragment}") or re.fullmatch(r"f?n?\d+", fragment))
    if before.isalpha():  # "Section" before a link to "2" only lacks a space
        return is_named_so
    return bool(before) and before in '0123456789.,;:!?”’"%)。' and bool(fragment or is_named_so)


def is_raised(element: Element) -> bool:
    return element.tag == "sup" or bool(_RAISED_STYLE.search(element.get("style") or ""))


def stands_apart(element: Element) -> bool:
    """Whether its style gives an inline element a box of its own."""
    return bool(_OWN_BOX.search(element.get("style") or ""))


def is_glued(left: str, right: str, may_be_ending: bool = False) -> bool:
    """Whether two words meet without a space at a link's edge. A link to "dome" may well go on with an "s"."""
    if not (left[-1:].isalnum() and right[:1].isalnum()) or max(left[-1], right[0]) >= "\u0590":
        return False
    return not (may_be_ending and _ENDING.match(right))


def task_state(item: Element) -> str:
    boxes = [
        box
        for box in item.iter("input", "div", "span")
        if (box.get("type") == "checkbox" or "checkbox" in classes(box)) and next(box.iterancestors("li"), None) is item
    ]
    if boxes:
        done = boxes[0].get("checked") is not None or bool(classes(boxes[0]) & {"checkbox-on", "checked"})
    elif stated := item.get("data-checked") or item.get("aria-checked"):
        done = stated == "true"
    elif classes(item.getparent()) & {"inline-task-list", "checklist", "task-list", "to-do-list"}:
        done = bool(classes(item) & {"checked", "done", "is-checked"})
    else:
        return ""
    return "Done: " if done else "To do: "


def item_numbers(ordered: Element) -> dict[Element, str]:
    """What a browser draws before each item of an `ol`."""
    stated = re.search(r"list-style(?:-type)?\s*:\s*([\w-]+)", ordered.get("style") or "")
    if stated and stated[1] == "none":
        return {}
    style = _LIST_STYLES.get(stated[1], "1") if stated else ordered.get("type") or "1"
    items, step = ordered.findall("li"), 1 if ordered.get("reversed") is None else -1
    number = _whole(ordered.get("start"), 1 if step == 1 else len(items))
    labels = {}
    for item in items:
        number = _whole(item.get("value"), number)
        labels[item] = f"{numeral(number, style)}. "
        number += step
    return labels


def _whole(written: str | None, default: int) -> int:
    return int(written) if written and re.fullmatch(r"\s*-?\d{1,9}\s*", written) else default
