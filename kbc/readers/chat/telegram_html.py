"""Telegram's export as web pages, which is the one that it offers first."""

import re

from kbc.readers.chat.conversation import Conversation, Message
from kbc.readers.html.blocks import Element, text_of


def telegram_page(root: Element) -> Conversation | None:
    if root.find(".//div[@class='history']") is None:
        return None
    heading = [text for header in _of_class(root, "page_header") for text in _of_class(header, "text")]
    conversation, speaker = Conversation(text_of(heading[0]) if heading else ""), ""
    for message in _of_class(root, "message", "default"):
        # A run of messages names its sender once. A further name is that of a forwarded message's author.
        names = [" ".join((name.text or "").split()) for name in _of_class(message, "from_name")]
        speaker = names[0] if names and "joined" not in (message.get("class") or "") else speaker
        dates = (re.match(r"(\d\d)\.(\d\d)\.(\d{4})", date.get("title") or "") for date in _of_class(message, "date"))
        day = next((found.expand(r"\3-\2-\1") for found in dates if found), "")
        for text in _of_class(message, "text"):
            conversation.messages.append(Message(names[-1] if names else speaker, _lines(text), day))
    return conversation if conversation.messages else None


def _of_class(parent: Element, *names: str) -> list[Element]:
    return [div for div in parent.iter("div") if set(names) <= set((div.get("class") or "").split())]


def _lines(text: Element) -> str:
    return text_of(text, lambda lines: "\ue000".join(lines)).replace("\ue000", "\n")
