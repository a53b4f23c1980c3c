"""A Slack export: a file of messages for each channel and day, and the people's names in users.json above them."""

import html
import json
import re
from functools import lru_cache
from pathlib import Path, PurePosixPath

from kbc.readers.chat.conversation import Conversation, Json, Message, day_of, get, objects
from kbc.readers.limits import MAX_TEXT_BYTES

_NOTICE = re.compile(
    r"(?:channel|group)_\w+|(?:un)?pinned_item|bot_(?:add|remove)|tombstone|message_(?:deleted|changed)"
)
_REFERENCE = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")
_EMPHASIS = re.compile(r"(?<![\w*`])([*_])(?=\S)([^*_\n`]+)(?<=\S)\1(?![\w*`])")
_STRUCK = re.compile(r"(?<!\S)~(?=\S)([^~\n]+)(?<=\S)~(?![\w~])")
_EMOJI = re.compile(r"(?<![\w:])(?::(?:[a-z][\w'+-]*|[+-]1):)+(?![\w:])")


def is_messages(records: list[Json]) -> bool:
    return bool(records) and all(record.get("type") == "message" and "ts" in record for record in records)


def conversation(name: str, records: list[Json], root: Path | None) -> tuple[Conversation, list[str]]:
    path = PurePosixPath(name)
    people = {r["user"]: _name(r["user_profile"]) for r in records if r.get("user") and r.get("user_profile")}
    people |= _listed_people(root, path)
    unnamed: set[str] = set()

    def person(key: str) -> str:
        if key not in people:
            unnamed.add(key)
        return people.get(key, key)

    def shown(reference: re.Match[str]) -> str:
        target, label = reference[1], reference[2]
        if target.startswith("@"):
            return people.get(target[1:]) or label or person(target[1:])
        if target.startswith("#"):
            return f"#{label or target[1:]}"
        return label or target.replace("!", "@", target.startswith("!")).removeprefix("mailto:")

    file_day = path.stem if re.fullmatch(r"\d{4}-\d\d-\d\d", path.stem) else ""
    is_one_day = bool(file_day) and path.parent.name not in ("", "raw")
    result = Conversation(f"#{path.parent.name}, {path.stem}" if is_one_day else "")
    for record in records:
        text = record.get("text") or "\n".join(str(part.get("text", "")) for part in objects(record.get("attachments")))
        if text.strip() and not _NOTICE.fullmatch(record.get("subtype") or ""):
            bot = record.get("username") or get(record, "bot_profile", "name")
            speaker = bot or (person(record["user"]) if record.get("user") else "")
            day = file_day or day_of(record["ts"])
            result.messages.append(Message(speaker, _plain(_REFERENCE.sub(shown, text)), day))
    warning = "Some people appear by their Slack ids. Keep the export's users.json in the folder above the channel's."
    return result, [warning] if unnamed else []


def directory(records: list[Json]) -> list[dict[str, str]] | None:
    """users.json and channels.json, without ids, addresses and settings."""
    if not records or not all(re.fullmatch(r"[UWCG][A-Z0-9]{4,}", str(record.get("id"))) for record in records):
        return None
    if all("name" in record and ("real_name" in record or "profile" in record) for record in records):
        return [{"Member": _name(record), "Title": get(record, "profile", "title") or ""} for record in records]
    if all("name" in record and "members" in record for record in records):
        return [
            {"Channel": f"#{record['name']}"}
            | {key.title(): _plain(get(record, key, "value") or "") for key in ("topic", "purpose")}
            for record in records
        ]
    return None


def _plain(text: str) -> str:
    pieces = re.split(r"(```.*?```|`[^`\n]*`)", text, flags=re.DOTALL)
    pieces[::2] = [_STRUCK.sub(r"(struck out: \1)", _EMPHASIS.sub(r"\2", _EMOJI.sub("", p))) for p in pieces[::2]]
    return re.sub(r"&(?:lt|gt|amp);", lambda entity: html.unescape(entity[0]), "".join(pieces))


def _name(person: Json) -> str:
    names = (
        get(holder, key) for key in ("real_name", "display_name", "name") for holder in (person, person.get("profile"))
    )
    return str(next(filter(None, names), ""))


@lru_cache(maxsize=1)
def _people_in(listing: bytes) -> dict[str, str]:
    """An export has thousands of days, and one list."""
    return {str(user.get("id")): _name(user) for user in objects(json.loads(listing))}


def _listed_people(root: Path | None, path: PurePosixPath) -> dict[str, str]:
    if root is None:
        return {}
    for folder in path.parents[:-1][:2]:
        file = root / folder / "users.json"
        try:
            if not file.is_symlink() and file.is_file() and file.stat().st_size <= MAX_TEXT_BYTES:
                return _people_in(file.read_bytes())
        except (OSError, ValueError):
            continue  # it is a source too, and is refused with the cause under its own name
    return {}
