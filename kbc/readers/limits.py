"""What is not read: bounds far above real use, and the words that tell the user."""

from kbc.errors import SourceError
from kbc.readers.ocr import ADVICE

MAX_FILE_BYTES = 200 << 20
MAX_TEXT_BYTES = 50 << 20
MAX_UNPACKED_BYTES = 1000 << 20
MAX_MARKUP_BYTES = 200 << 20
MAX_ARCHIVE_MEMBERS = 20_000
MAX_NESTING = 100
MAX_HTML_NESTING = 250
MAX_TAGS = 5_000_000
MAX_PDF_WORDS = 3_000_000
MAX_PAGES = 10_000
MAX_PIXELS = 100_000_000
MAX_CELLS = 5_000_000
MAX_SENTENCES = 1_000_000
MAX_EXTRACTED_CHARACTERS = 200_000_000


def over_limit(name: str, limit: str) -> SourceError:
    return SourceError(f"{name} is over the limit of {limit}.", "Split or simplify it, or list it in .kbcignore.")


def pages_without_text(noun: str, numbers: list[int]) -> str:
    return f"No text was found on {numbered(noun, numbers)}. {ADVICE}"


def numbered(noun: str, numbers: list[int]) -> str:
    """Such as "pages 2, 5-7"."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1][1:] = [number]
        else:
            runs.append([number])
    listed = ", ".join("-".join(map(str, run)) for run in runs)
    return f"{noun}{'s' if len(numbers) > 1 else ''} {listed}"
