"""The logs of coding agents: what the user typed and what the agent said back."""

import re

from kbc.readers.chat.assistants import speaker_of, spoken_text
from kbc.readers.chat.conversation import USER, Conversation, Json, Message, day_of, get, kept_branch, objects

Lines = list[tuple[int, Json]]

# What the program puts into the user's turn on their behalf.
_INJECTED = re.compile(
    r"<(system-reminder|(?:local-)?command-[\w-]+|bash-[\w-]+|ide_\w+|task-notification|user-prompt-submit-hook"
    r"|environment_context|user_instructions|user_shell_command|turn_aborted|skill|INSTRUCTIONS)\b[^<>]*>.*?</\1>"
    r"|^\[Request interrupted by user[^\]]*\]|^# AGENTS\.md instructions for .*?$"
    r"|\A# Context from my IDE setup:.*?^## My request for Codex:",
    re.DOTALL | re.MULTILINE,
)
_NOT_SAID = ("isMeta", "isCompactSummary", "isApiErrorMessage", "isVisibleInTranscriptOnly")


def claude_code(lines: Lines) -> Conversation | None:
    turns = [(line, entry) for line, entry in lines if get(entry, "message", "role") in ("user", "assistant")]
    if not any(entry.get("type") in ("user", "assistant", "message") for _, entry in turns):
        return None
    # A subagent's talk is tool noise in its parent's log, and all there is in its own.
    turns = [(line, entry) for line, entry in turns if not entry.get("isSidechain")] or turns
    abandoned = _abandoned([entry for _, entry in lines], turns[-1][1])
    titles = [entry[key] for key in ("summary", "aiTitle", "customTitle") for _, entry in lines if entry.get(key)]
    conversation = Conversation(titles[-1] if titles and isinstance(titles[-1], str) else "", with_assistant=True)
    for line, entry in turns:
        message = entry["message"]
        said = not any(map(entry.get, _NOT_SAID)) and message.get("model") != "<synthetic>"
        if said and entry.get("uuid") not in abandoned:
            agent = "Claude" if "uuid" in entry else "Assistant"
            _add(conversation, speaker_of(message["role"], agent), message.get("content"), entry, line)
    return conversation


def _abandoned(entries: list[Json], last: Json) -> set[str]:
    """What the user rewound: prompts that leave the path to the last turn, and all below them.

    Parallel tool calls fork the log as well, and a compaction starts a new root, so being off the path is not enough.
    """
    parents = {e["uuid"]: e.get("parentUuid") or e.get("logicalParentUuid") for e in entries if "uuid" in e}
    kept = set(kept_branch(parents, last.get("uuid")))
    abandoned: set[str] = set()
    off_path: set[str] = set()
    prompted_from = {parents[e["uuid"]] for e in entries if e.get("uuid") in kept and _is_prompt(e)}
    answered_from = {parents[e["uuid"]]: _reply_id(e) for e in entries if e.get("uuid") in kept and _reply_id(e)}
    for entry in entries:
        if (key := entry.get("uuid")) is None or key in kept:
            continue
        parent = parents[key]
        rewound = _is_prompt(entry) and (parent in off_path or (parent in kept and parent in prompted_from))
        retried = parent in answered_from and _reply_id(entry) not in ("", answered_from[parent])
        if parent in abandoned or rewound or retried:
            abandoned.add(key)
        elif parent in kept or parent in off_path:
            off_path.add(key)
    return abandoned


def _is_prompt(entry: Json) -> bool:
    content = get(entry, "message", "content")
    return entry.get("type") == "user" and not any(part.get("type") == "tool_result" for part in objects(content))


def _reply_id(entry: Json) -> str:
    """One reply may be logged as several entries."""
    return str(get(entry, "message", "id") or entry["uuid"]) if entry.get("type") == "assistant" else ""


def codex(lines: Lines) -> Conversation | None:
    """Each message is logged twice, as an item and as an event. The events serve only where there are no items."""
    items, events = Conversation("", with_assistant=True), Conversation("", with_assistant=True)
    recognised = False
    for line, entry in lines:
        item = entry.get("payload") if entry.get("type") in ("response_item", "event_msg") else entry
        kind = get(item, "type")
        if kind == "message" and isinstance(get(item, "content"), list) and get(item, "role"):
            _add(items, speaker_of(get(item, "role"), "Codex"), get(item, "content"), entry, line)
        elif kind in ("user_message", "agent_message") and item is not entry:
            _add(events, USER if kind == "user_message" else "Codex", get(item, "message"), entry, line)
        elif kind == "thread_rolled_back":
            _roll_back(items, int(get(item, "num_turns") or 0))
        recognised |= entry.get("type") == "session_meta" and "payload" in entry
    return items if items.messages else events if events.messages or recognised else None


def _roll_back(conversation: Conversation, turns: int) -> None:
    while turns and conversation.messages:
        turns -= conversation.messages.pop().speaker == USER


def _add(conversation: Conversation, speaker: str, content: object, entry: Json, line: int) -> None:
    text = spoken_text(content)
    text = _INJECTED.sub("", text).strip() if speaker == USER else text
    if speaker and text:
        conversation.messages.append(Message(speaker, text, day_of(entry.get("timestamp")), line))
