"""What note apps write inside a paragraph: task states, fields, tags and queries."""

import re

from kbc.readers.reading import Edit

QUERY_LANGUAGES = frozenset(("dataview", "dataviewjs", "tasks", "query", "base", "button", "compressed-json"))
"""A fence in one of these is replaced by its result, so its text was never meant to be read."""

_TASK = re.compile(
    r"\s*(?P<state>\[(?P<box>[ xX/>-])\]|\{\{\[\[(?P<roam>TODO|DONE)\]\]\}\}"
    r"|(?P<word>TODO|LATER|DOING|NOW|DONE|WAITING|CANCELL?ED)(?= +[^\sA-Z]| +[A-Z][a-z]))\s+"
)
_STATES = {
    "To do": (" ", "TODO", "LATER"),
    "Done": ("x", "X", "DONE"),
    "In progress": ("/", "DOING", "NOW"),
    "Cancelled": ("-", "CANCELED", "CANCELLED"),
    "Deferred": (">", "WAITING"),
}
_STATE_OF = {mark: state for state, marks in _STATES.items() for mark in marks}
_DATES = {"📅": "due", "⏳": "scheduled", "🛫": "starts", "✅": "done", "❌": "cancelled", "\u2795": "created"}
_TASK_DATE = re.compile(rf"([{''.join(_DATES)}])\ufe0f? ?(\d{{4}}-\d\d-\d\d)")
_FIELD = re.compile(
    r"`[^`]*`|(?P<open>\[)[\w -]{1,40}(?P<colons>::) [^\[\]\n]*(?P<close>\])|(?<=[\w*])(?P<bare>::)(?= )"
)
_SAYS_NOTHING = re.compile(r"(?:#[^\s#]+ ?)+$|.*`\$?= ")


def note_edits(source: str, is_item: bool) -> list[Edit]:
    edits = []
    if is_item and (task := _TASK.match(source)):
        state = _STATE_OF[task["box"] or task["roam"] or task["word"]]
        edits.append((task.start("state"), task.end(), f"{state}: "))
        edits += [(*date.span(), f"({_DATES[date[1]]} {date[2]})") for date in _TASK_DATE.finditer(source)]
    for field in _FIELD.finditer(source) if ":: " in source else ():
        if field["open"]:
            edits += [(*field.span("open"), "("), (*field.span("colons"), ":"), (*field.span("close"), ")")]
        elif field["bare"]:
            edits.append((*field.span(), ":"))
    return edits


def says_nothing(sentence: str) -> bool:
    """Whether it is only tags or an empty task, or has an inline query where its value should be."""
    if sentence.removesuffix(":") in _STATES:
        return True
    return (sentence[0] == "#" or "= " in sentence) and _SAYS_NOTHING.match(sentence) is not None
