"""TeX as MathML, which browsers typeset with no script or font from elsewhere."""

import re
from html import escape, unescape
from xml.etree.ElementTree import Element

_LONGEST = 4000
_DEFINES = re.compile(r"\\(?:(?:re)?newcommand|newenvironment|def)(?![a-zA-Z])")
"""A few macros can expand to any size."""
# The converter would also pass on addresses, styles and classes.
_KEPT = re.compile(
    r"display(?:style)?|math(?:variant|size)|(?:column|row)(?:align|lines|spacing)|[lr]space|(?:min|max)size|stretchy"
    r"|fence|form|accent(?:under)?|largeop|movablelimits|linethickness|scriptlevel|notation|width|height|depth"
)


def typeset_maths(tex: str, display: bool) -> str:
    """What cannot be converted is shown as it was typed."""
    from latex2mathml.converter import convert_to_element

    typed = f'<code class="tex">{escape(tex)}</code>'
    if len(tex) > _LONGEST or _DEFINES.search(tex):
        return typed
    try:
        return _as_html(convert_to_element(tex, display="block" if display else "inline"))
    except Exception:  # Its errors have no common root.
        return typed


def _as_html(element: Element) -> str:
    """The converter leaves entities in its text, and its own serialiser lets a formula's markup through."""
    kept = "".join(f' {name}="{escape(value)}"' for name, value in element.items() if _KEPT.fullmatch(name))
    inside = escape(unescape(element.text or "")) + "".join(map(_as_html, element))
    return f"<{element.tag}{kept}>{inside}</{element.tag}>"
