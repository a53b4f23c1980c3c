"""The numbers that a program draws in front of steps and clauses, and that other text refers to."""

from kbc.readers.archive import Element, attribute, children, find

_ROMAN = {"m": 1000, "cm": 900, "d": 500, "cd": 400, "c": 100, "xc": 90, "l": 50, "xl": 40}
_ROMAN |= {"x": 10, "ix": 9, "v": 5, "iv": 4, "i": 1}
_WORD_STYLES = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"}
_SLIDE_STYLES = {"alphaLc": "a", "alphaUc": "A", "romanLc": "i", "romanUc": "I"}
_SLIDE_FORMS = {"ParenBoth": "({})", "ParenR": "{})", "Plain": "{}"}
_LEVELS = 9


def numeral(number: int, style: str) -> str:
    """`style` is how the first one is written: "1", "01", "a", "A", "i" or "I"."""
    if style not in ("a", "A", "i", "I") or not 0 < number < 4000:
        return str(number).zfill(2 if style == "01" else 0)
    if style in "aA":
        return chr(ord(style) + (number - 1) % 26) * ((number - 1) // 26 + 1)
    written = ""
    for letters, value in _ROMAN.items():
        count, number = divmod(number, value)
        written += letters * count
    return written.upper() if style == "I" else written


class WordNumbering:
    """Counts a Word document's numbered paragraphs, which must be given in order."""

    def __init__(self, definitions: Element | None) -> None:
        self._abstract = {attribute(one, "abstractNumId"): one for one in children(definitions, "abstractNum")}
        self._lists = {attribute(one, "numId"): one for one in children(definitions, "num")}
        self._counts: dict[Element | None, dict[int, int]] = {}
        self._restarted: set[tuple[str, int]] = set()

    def next_label(self, list_id: str, stated_level: str, style_id: str) -> str:
        """Empty for a bullet, and for a paragraph in no list."""
        abstract, levels, restarts = self._definition(list_id)
        of_style = (
            at for at, level in levels.items() if style_id and attribute(find(level, "pStyle"), "val") == style_id
        )
        depth = int(stated_level) if stated_level.isdecimal() else next(of_style, 0)
        if depth not in levels:
            return ""
        # Lists of one definition count on from each other, unless one says where it starts.
        counts = self._counts.setdefault(abstract, {})
        if depth in restarts and (list_id, depth) not in self._restarted:
            self._restarted.add((list_id, depth))
            counts.pop(depth, None)
        starts = {at: int(attribute(find(level, "start"), "val", "1")) for at, level in levels.items()} | restarts
        counts[depth] = counts[depth] + 1 if depth in counts else starts[depth]
        for deeper in range(depth + 1, _LEVELS):
            if attribute(find(levels.get(deeper), "lvlRestart"), "val") != "0":
                counts.pop(deeper, None)
        if attribute(find(levels[depth], "numFmt"), "val") == "bullet":
            return ""
        label = attribute(find(levels[depth], "lvlText"), "val")
        is_legal = find(levels[depth], "isLgl") is not None
        for at in (at for at in levels if at <= depth):
            style = "1" if is_legal else _WORD_STYLES.get(attribute(find(levels[at], "numFmt"), "val"), "1")
            label = label.replace(f"%{at + 1}", numeral(counts.setdefault(at, starts[at]), style))
        return label.strip()

    def _definition(self, list_id: str) -> tuple[Element | None, dict[int, Element], dict[int, int]]:
        instance = self._lists.get(list_id)
        abstract = self._abstract.get(attribute(find(instance, "abstractNumId"), "val"))
        if style := attribute(find(abstract, "numStyleLink"), "val"):
            linked = (one for one in self._abstract.values() if attribute(find(one, "styleLink"), "val") == style)
            abstract = next(linked, abstract)
        levels = {int(attribute(level, "ilvl", "0")): level for level in children(abstract, "lvl")}
        restarts = {}
        for override in children(instance, "lvlOverride"):
            depth = int(attribute(override, "ilvl", "0"))
            if (level := find(override, "lvl")) is not None:
                levels[depth] = level
            if start := attribute(find(override, "startOverride"), "val"):
                restarts[depth] = int(start)
        return abstract, levels, restarts


class SlideNumbering:
    """Counts the paragraphs of one shape."""

    def __init__(self) -> None:
        self._counts: dict[int, tuple[tuple[str, str], int]] = {}

    def next_label(self, paragraph: Element) -> str:
        depth, automatic = int(attribute(find(paragraph, "pPr"), "lvl", "0")), find(paragraph, "pPr/buAutoNum")
        scheme, start = attribute(automatic, "type"), attribute(automatic, "startAt", "1")
        earlier, count = self._counts.get(depth, (("", ""), 0))
        count = count + 1 if earlier == (scheme, start) else int(start)
        self._counts = {at: held for at, held in self._counts.items() if at < depth} | {depth: ((scheme, start), count)}
        if automatic is None:
            return ""
        form = next((form for ending, form in _SLIDE_FORMS.items() if scheme.endswith(ending)), "{}.")
        return form.format(numeral(count, _SLIDE_STYLES.get(scheme[:7], "1")))
