"""Chats with a model, as ChatGPT and Claude export them, and as lists of messages with roles."""

import re

from kbc.readers.chat.conversation import USER, Conversation, Json, Message, day_of, get, kept_branch, objects

_SPOKEN = ("text", "input_text", "output_text", "audio_transcription")
_ROLES = {"user": USER, "human": USER, "assistant": "", "model": "", "ai": "", "gpt": "", "gemini": ""}
_THINKING = re.compile(
    r"\A\s*<(think|thinking)>.*?(?:</\1>|\Z)|<(antThinking)>.*?</\2>|<details type=\"reasoning\".*?</details>",
    re.DOTALL,
)
_CHATGPT_CITATION = re.compile(r"\ue200(?!entity)[^\ue201]*\ue201|【[^】]*†[^】]*】|[\ue203-\ue206]")
_CHATGPT_ENTITY = re.compile(r'\ue200entity\ue202\["[^"]*", ?"([^"]*)"[^\ue201]*\ue201')
_CLAUDE_PLACEHOLDER = re.compile(r"```\s*This block is not supported on your current device yet\.\s*```")


def spoken_text(content: object) -> str:
    """What was said, without thinking, tool calls, their results and pictures."""
    parts = [part if isinstance(part, str) else _text_part(part) for part in _listed(content)]
    return _THINKING.sub("", "\n\n".join(filter(None, parts))).strip()


def speaker_of(role: object, assistant: str) -> str:
    """Empty for the system, tools and anyone else who takes no part in the talk."""
    role = str(role).lower()
    return _ROLES[role] or assistant if role in _ROLES else ""


def _listed(content: object) -> list[object]:
    return content if isinstance(content, list) else [content]


def _text_part(part: object) -> str:
    kind, text = get(part, "type") or get(part, "content_type") or "text", get(part, "text")
    return text if kind in _SPOKEN and isinstance(text, str) and not get(part, "thought") else ""


def chatgpt(record: Json) -> Conversation | None:
    nodes = record.get("mapping")
    if not isinstance(nodes, dict) or not any(get(node, "message", "author") for node in nodes.values()):
        return None
    last = record.get("current_node")
    if last not in nodes:
        leaves = [key for key, node in nodes.items() if not get(node, "children")]
        last = max(reversed(leaves), key=lambda key: get(nodes[key], "message", "create_time") or 0, default=None)
    conversation = Conversation(record.get("title") or "", with_assistant=True)
    for key in kept_branch({key: get(node, "parent") for key, node in nodes.items()}, last):
        message = get(nodes[key], "message")
        speaker = speaker_of(get(message, "author", "role"), "ChatGPT")
        text = _CHATGPT_ENTITY.sub(r"\1", spoken_text(get(message, "content", "parts")))
        if speaker and text and _is_shown(message):
            day = day_of(get(message, "create_time") or record.get("create_time"))
            conversation.messages.append(Message(speaker, _CHATGPT_CITATION.sub("", text), day))
    return conversation


def _is_shown(message: Json) -> bool:
    return (
        get(message, "content", "content_type") in ("text", "multimodal_text", None)
        and message.get("recipient") in ("all", None)
        and message.get("channel") in ("final", None)
        and not get(message, "metadata", "is_visually_hidden_from_conversation")
    )


def claude(record: Json) -> Conversation | None:
    if not isinstance(record.get("chat_messages"), list):
        return None
    turns = objects(record["chat_messages"])
    if any(turn.get("parent_message_uuid") for turn in turns):
        by_id = {str(turn.get("uuid")): turn for turn in turns}
        last = record.get("current_leaf_message_uuid")
        parents = {key: turn.get("parent_message_uuid") for key, turn in by_id.items()}
        turns = [by_id[key] for key in kept_branch(parents, last if last in by_id else list(by_id)[-1])]
    conversation = Conversation(record.get("name") or "", with_assistant=True)
    for turn in turns:
        # The flat `text` has the thinking mixed in, so it serves only where there are no parts.
        text = _CLAUDE_PLACEHOLDER.sub("", spoken_text(turn.get("content") or turn.get("text")))
        if text and (speaker := speaker_of(turn.get("sender"), "Claude")):
            conversation.messages.append(Message(speaker, text, day_of(turn.get("created_at"))))
    return conversation


def with_roles(record: Json) -> Conversation | None:
    """The shape of the model APIs, which most chat programs save."""
    listed = (objects(record.get(key) or get(record, "chat", key)) for key in ("messages", "conversations", "contents"))
    turns = next(filter(None, listed), [])
    roles = [turn.get("role") or turn.get("from") or turn.get("type") for turn in turns]
    bodies = [next((turn[key] for key in ("content", "parts", "value", "text") if key in turn), None) for turn in turns]
    speakers = [speaker_of(role, "Assistant") for role in roles]
    if not {USER, "Assistant"} <= {speaker for speaker, body in zip(speakers, bodies, strict=True) if body}:
        return None
    conversation = Conversation(str(record.get("title") or record.get("name") or ""), with_assistant=True)
    for turn, speaker, body in zip(turns, speakers, bodies, strict=True):
        if speaker and (text := spoken_text(body)):
            conversation.messages.append(Message(speaker, text, day_of(turn.get("timestamp"))))
    return conversation
