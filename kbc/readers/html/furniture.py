"""Finding a page's content. Furniture is known by what it calls itself, and stays if it is most of the page."""

import re

from kbc.readers.html.blocks import HIDDEN_STYLE, Element, is_unseen
from kbc.readers.html.inline import is_tex_script

_ROLES = {"navigation", "banner", "contentinfo", "search", "dialog", "alertdialog", "menu", "menubar", "toolbar"}
_NAMES = re.compile(
    r"(?:(?:site|page|main|top|global|primary|mw|vector|js|post|entry|article)[-_]?)?"
    r"(?:nav|navbar|navigation|navbox|menu|breadcrumbs?(?:[-_]\w+)?|sidebar|sphinxsidebar|footer|printfooter|masthead|toc|catlinks"
    r"|(?:cookie|consent|share|sharing|social|newsletter|subscribe|related|comments?|skip|ad)"
    r"[-_]?(?:banner|bar|notice|popup|buttons?|links?|icons|form|signup|posts|articles|area|section|list|slot|container)"
    r"|comments|disqus_thread|ads?|advert|advertisement|pagination|pager|editsection|jump(?:-link|-to-nav)?|noprint"
    r"|headerlink|hatnote|sitesub|cite-backlink|sr-only|visually-?hidden|screen-reader-text|pagenum)",
    re.IGNORECASE,
)
_BOOK_FURNITURE = {"pagenum", "pagebreak", "x-ebookmaker-pageno", "pg-boilerplate"}
_SECTIONING = ("article", "main", "section")


def main_content(root: Element) -> Element:
    """Empties the furniture in place, and returns the element to read."""
    if any(not is_tex_script(script) for script in root.iter("script")):
        _reveal_body(root)
    for element in [element for element in root.iter() if is_unseen(element)]:
        _empty(element)
    body = root.find("body")
    content = root if body is None else body
    total = _length(content)
    for path in (".//main", ".//*[@role='main']", ".//article"):
        found = content.findall(path)
        if len(found) == 1 and _length(found[0]) > _length(content) * (0.6 if path == ".//article" else 0.25):
            content = found[0]
    _remove_furniture(content, _length(content))
    if content is body:
        for element in content.iter("ul", "div", "p", "td"):
            if _is_link_bar(element) and _length(element) * 2 < total:
                _empty(element)
    return content


def remove_book_furniture(root: Element) -> None:
    """Printed page numbers, tables of contents and Project Gutenberg's licence."""
    for element in list(root.iter("nav", "span", "div", "section", "header", "footer")):
        kinds = f"{element.get('class', '')} {element.get('epub:type', '')}".split()
        if element.tag == "nav" or _BOOK_FURNITURE.intersection(kinds):
            _empty(element)


def _reveal_body(root: Element) -> None:
    """Some sites hide the whole article until their script has run. What is hidden for good is a small part."""
    hidden = [element for element in root.iterfind(".//*[@style]") if HIDDEN_STYLE.search(element.get("style") or "")]
    page = _text_length(root) if hidden else 0
    for element in hidden:
        # Invisible text keeps its room on the page, so it is meant to appear. Undisplayed text may never be.
        share = 0.5 if "visibility" in (element.get("style") or "") else 0.9
        if _text_length(element) > page * share:
            element.set("style", "")


def _text_length(element: Element) -> int:
    return _length(element) - sum(map(_length, element.iter("script", "style", "title")))


def _remove_furniture(content: Element, total: int) -> None:
    for element in list(content.iterdescendants()):
        if isinstance(element.tag, str) and _is_furniture(element):
            links = sum(map(_length, element.iter("a")))
            length = _length(element)
            if element.tag == "nav" or (length - links) * 2 < total:
                _empty(element)


def _is_furniture(element: Element) -> bool:
    if element.tag == "nav" or element.get("role") in _ROLES:
        return True
    if element.tag in ("header", "footer", "aside"):
        if next(element.iterancestors(*_SECTIONING, "blockquote", "figure"), None) is None:
            return element.tag != "header" or element.find(".//a") is not None
    elif element.tag == "sup" and "reference" in (element.get("class") or ""):
        return True
    if element.tag in ("h1", "h2", "h3", "h4", "h5", "h6", "section", "td", "th", "tr", "dt", "dd"):
        return False  # their ids come from their words, and a section may well be about menus
    names = (element.get("class") or "").split()
    if element.tag in ("div", "ul", "ol", "table", "form") and "section" not in names:
        names.append(element.get("id") or "")
    return any(map(_NAMES.fullmatch, names)) and next(element.iterancestors("pre", "code"), None) is None


def _is_link_bar(element: Element) -> bool:
    """Several short links and hardly a word between them."""
    if len(element) > 200 or (element.tag == "td" and element.getnext() is not None):
        return False
    links = [_length(link) for link in element.iter("a") if link.get("href")]
    return len(links) >= 3 and sum(links) < 20 * len(links) and sum(links) > 0.85 * _length(element)


def _length(element: Element) -> int:
    return sum(len("".join(str(text).split())) for text in element.itertext())


def _empty(element: Element) -> None:
    tail = element.tail
    element.clear()
    element.tail = tail
