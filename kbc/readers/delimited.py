"""CSV and TSV, with whichever separator the file uses. Values stay as written."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from kbc.document import Document
from kbc.errors import SourceError
from kbc.readers import extension
from kbc.readers.builder import Builder, line_place
from kbc.readers.decoding import decode, without_fence
from kbc.readers.limits import MAX_CELLS, MAX_SENTENCES, MAX_TEXT_BYTES, over_limit
from kbc.readers.tables import Row, add_sheet, is_figure

_STATED_SEPARATOR = re.compile(r'"?sep=(.)"?[,;\t]*(?=\n)', re.IGNORECASE)


def read(name: str, data: bytes) -> Document:
    text, warnings = decode(name, data)
    text = without_fence(text)
    builder = Builder(name, None, warnings)
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT_BYTES))
    if stated := _STATED_SEPARATOR.match(text):
        separator, text = stated[1], text[stated.end() :]
    else:
        separator = max("\t;,|" if extension(name) != "csv" else ";\t,|", key=lambda each: _fit(text[:100_000], each))
    if text.count(separator) + text.count("\n") > MAX_CELLS:
        raise over_limit(name, f"{MAX_CELLS:,} table cells")
    if _has_too_many_rows(text, separator):
        raise over_limit(name, f"{MAX_SENTENCES:,} sentences and rows")
    rows, numbers = [], []
    for number, (line, cells) in enumerate(_records(name, text, separator)):
        if any(cell.strip() for cell in cells):
            rows.append(Row([re.sub(r'^="(.*)"$', r"\1", cell) for cell in cells], line_place(line)))
            numbers.append(number)
    if unlabelled := add_sheet(builder, rows, numbers):
        builder.warnings.append(
            f"Line {str(unlabelled[0].at[0])[1:]} has more values than there are headers, so they may be under the"
            f" wrong ones ({len(unlabelled)} such in all). Put quotes around values that hold {separator!r}."
        )
    return builder.finish(titled=False)


def _has_too_many_rows(text: str, separator: str) -> bool:
    """Counted before any is kept, since keeping them takes gigabytes. The first may be a header."""
    if text.count("\n") <= MAX_SENTENCES:
        return False
    filled = (row for row in csv.reader(io.StringIO(text), delimiter=separator) if "".join(row).strip())
    return next(islice(filled, MAX_SENTENCES + 1, None), None) is not None


def _fit(sample: str, separator: str) -> tuple[float, int]:
    """How well a separator explains the lines: the share that it cuts to one width, and that width."""
    rows = [
        row for row in islice(csv.reader(io.StringIO(sample), delimiter=separator, skipinitialspace=True), 200) if row
    ]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return 0.3, 1
    width, count = max(widths.items(), key=lambda pair: (pair[1], pair[0]))
    share = (count + (widths.total() - count) / 2) / len(rows)
    cells = [cell for row in rows for cell in row]
    # What is left of quotes or of a better separator shows that this one cuts in the wrong places.
    debris = sum(cell.count('"') % 2 or "\t" in cell.strip() or bool(re.search(r"\S;\S", cell)) for cell in cells)
    if separator == "," and len(rows[0]) == 1 and width == 2 and all(is_figure(",".join(row)) for row in rows[1:]):
        return 0, 1  # one column of decimal commas
    return round(share - debris / len(cells), 2), width if separator != "," else 0


def _records(name: str, text: str, separator: str) -> list[tuple[int, list[str]]]:
    lines = [line + "\n" for line in text.split("\n")]
    escape = "\\" if re.search(r'\\"[^,;\t|\n]', text) and not re.search(r'[^,;\t|\n\\]""[^,;\t|\n]', text) else None
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, escapechar=escape)
    records = []
    first = 0
    for cells in reader:
        if reader.line_num - first > 1 or reader.line_num == len(lines):
            written = lines[first : reader.line_num]
            try:
                list(csv.reader(written, delimiter=separator, skipinitialspace=True, escapechar=escape, strict=True))
            except csv.Error:
                if len(written) > 1 and separator == "\t":  # TSV has no quoting of its own
                    return [(number, line.rstrip("\n").split("\t")) for number, line in enumerate(lines, 1)]
                if len(written) > 1:
                    raise SourceError(
                        f"{name} is corrupt: a quotation mark on line {first + 1} is not closed.",
                        'Close it, and write a quotation mark inside a value as "".',
                    ) from None
        elif separator == "\t" and re.search(r'(?:^|\t)"[^"\t]*"[^"\t\n]', lines[first]):
            cells = lines[first].rstrip("\n").split("\t")
        records.append((first + 1, cells))
        first = reader.line_num
    return records
