"""Office equations on one line. Their bare characters would turn a half into 12."""

from kbc.readers.archive import Element, attribute, children, find, local_name

_FORMS = {
    "f": "{num}/{den}",
    "sSup": "{e}^{sup}",
    "sSub": "{e}_{sub}",
    "sSubSup": "{e}_{sub}^{sup}",
    "rad": "{deg}√{e}",
    "func": "{fName} {e}",
    "limLow": "{e}_{lim}",
}
_PARTS = ("num", "den", "e", "sup", "sub", "deg", "fName", "lim")


def equation_text(element: Element) -> str:
    tag = local_name(element)
    if tag == "t":
        return element.text or ""
    if tag == "d":
        opening = attribute(find(element, "dPr/begChr"), "val", "(")
        closing = attribute(find(element, "dPr/endChr"), "val", ")")
        return opening + ", ".join(map(equation_text, children(element, "e"))) + closing
    if tag in _FORMS or tag == "nary":
        parts = {part: _grouped(find(element, part)) for part in _PARTS}
        if tag in _FORMS:
            return _FORMS[tag].format(**parts)
        limits = "".join(sign + parts[part] for sign, part in (("_", "sub"), ("^", "sup")) if parts[part])
        return f"{attribute(find(element, 'naryPr/chr'), 'val', '∫')}{limits} {parts['e']}"
    separator = {"m": "; ", "mr": ", ", "eqArr": "; "}.get(tag, "")
    return separator.join(filter(None, map(equation_text, element)))


def _grouped(element: Element | None) -> str:
    text = "" if element is None else equation_text(element)
    return text if len(text) < 2 or text.isalnum() else f"({text})"
