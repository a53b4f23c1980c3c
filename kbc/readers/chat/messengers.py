"""The JSON exports of Telegram and Discord."""

import re

from kbc.readers.chat.conversation import Conversation, Json, Message, day_of, get, objects

_DISCORD_SAID = ("Default", "Reply", "ThreadStarterMessage", 0, 19, None)
_DISCORD_EMPHASIS = re.compile(r"(\*\*\*|\*\*|__|\*|\|\|)(?=\S)([^*\n`]+)(?<=\S)\1(?!\w)|<a?:\w+:\d+>")


def telegram(record: Json) -> Conversation | None:
    entries = objects(record.get("messages"))
    said = [entry for entry in entries if entry.get("type") != "service" and "date" in entry and "text" in entry]
    if not any(entry.get("type") == "message" and {"from", "from_id"} & entry.keys() for entry in said):
        return None
    conversation = Conversation(record.get("name") or "")
    for entry in said:
        parts = entry["text"] if isinstance(entry["text"], list) else [entry["text"]]
        if text := "".join(map(_telegram_part, parts)):
            speaker = entry.get("forwarded_from") or entry.get("from") or ""
            conversation.messages.append(Message(speaker, text, day_of(entry["date"])))
    return conversation


def _telegram_part(part: object) -> str:
    text = str(get(part, "text") or "") if isinstance(part, dict) else str(part)
    forms = {"pre": "```\n{}```", "code": "`{}`", "strikethrough": "(struck out: {})"}
    return forms.get(get(part, "type"), "{}").format(text)


def discord(record: Json) -> Conversation | None:
    """As DiscordChatExporter and Discord's API write it, or Discord's package of one's own messages."""
    entries = objects(record.get("messages"))
    if entries and all(entry.keys() >= {"ID", "Timestamp", "Contents"} for entry in entries):
        own = [Message("", _discord_text(entry["Contents"], []), day_of(entry["Timestamp"])) for entry in entries]
        return Conversation("", sorted(own, key=lambda message: message.day))
    if not entries or not all(
        get(entry, "author", "id") and {"content", "timestamp"} <= set(entry) for entry in entries
    ):
        return None
    channel = get(record, "channel", "name")
    conversation = Conversation(" ".join(filter(None, [get(record, "guild", "name"), channel and f"#{channel}"])))
    for entry in sorted(entries, key=lambda entry: str(entry["timestamp"])):
        if entry["content"] and entry.get("type") in _DISCORD_SAID:
            text = _discord_text(entry["content"], objects(entry.get("mentions")))
            conversation.messages.append(Message(_discord_name(entry["author"]), text, day_of(entry["timestamp"])))
    return conversation


def _discord_name(person: Json) -> str:
    return str(next(filter(None, map(person.get, ("nickname", "global_name", "name", "username"))), ""))


def _discord_text(content: str, mentions: list[Json]) -> str:
    names = {str(person.get("id")): _discord_name(person) for person in mentions}
    pieces = re.split(r"(```.*?```|`[^`\n]*`)", content, flags=re.DOTALL)
    for at in range(0, len(pieces), 2):
        named = re.sub(r"<@!?(\d+)>", lambda mention: names.get(mention[1], "@someone"), pieces[at])
        pieces[at] = re.sub(r"~~(.+?)~~", r"(struck out: \1)", _DISCORD_EMPHASIS.sub(r"\2", named))
    return "".join(pieces)
