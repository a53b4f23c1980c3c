"""Prompts that wait for a coding agent, when the agent is the model.

Each prompt has a file. Prompts of one kind are handed out several to a job, and their replies are stored one by one,
so that a reply is still good when the prompts beside it change.
"""

import json
from collections.abc import Container, Iterable
from dataclasses import asdict, dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

from kbc.errors import UsageError
from kbc.facts import short_id
from kbc.models.prompt import Prompt, Reply
from kbc.models.replies import ReplyStore
from kbc.store.files import write_atomically

AGENT = "agent"
_FOLDER = ".kbc/local/jobs"
_FIRST_TO_LAST = ("judge", "revise", "article", "read")
"""What is nearest to being published comes first, so that stopping early leaves whole articles."""
_MOST_PARTS = {"read": 6, "article": 6, "revise": 16, "research": 10}
_LARGEST_JOB_CHARACTERS = 100_000
_OF_PARTS = """
This job has {count} parts, which have nothing to do with each other. Do each as above, and reply with one JSON object \
that holds them all, each with its number: {{"parts":[{{"part":{first}, ...}}, ...]}}
"""


@dataclass(frozen=True)
class Job:
    id: str
    job: str
    prompt: str
    schema: dict[str, Any]
    """The JSON Schema of the reply."""


@dataclass
class _Posted:
    prompt: Prompt
    schema: dict[str, Any]
    """Saved with it, so that listing jobs does not load pydantic."""
    bundle: str = ""
    """The id of the job that it is a part of, once that is settled."""
    part: int = 0
    answered: bool = False
    """Its reply may still be sent again, until a compile takes it."""

    @property
    def job_id(self) -> str:
        return self.bundle or _prompt_id(self.prompt)


def pending_jobs(root: Path) -> list[Job]:
    waiting = sorted((posted for posted in _all_posted(root) if not posted.answered), key=lambda one: one.job_id)
    bundles = [sorted(parts, key=lambda one: one.part) for _, parts in groupby(waiting, lambda one: one.job_id)]
    return [_as_job(parts) for parts in sorted(bundles, key=lambda parts: _urgency(parts[0]))]


def unused_replies(root: Path) -> int:
    """How many prompts have been answered since the last compile."""
    return sum(posted.answered for posted in _all_posted(root))


def keys_awaiting_a_judge(root: Path) -> set[str]:
    """A batch that is out stays as it is, since an agent may be at work on it."""
    batches = (posted.prompt.payload for posted in _all_posted(root) if posted.prompt.job == "judge")
    return {key for batch in batches for key in batch["items"] if isinstance(key, str)}


def submit_reply(root: Path, id: str, reply: str) -> list[tuple[Prompt, Reply]]:
    """Stores the reply for the next compile, query or rebuild, which verifies it like an endpoint's."""
    parts = {posted.part: posted for posted in _all_posted(root) if posted.job_id == id}
    if not parts:
        raise UsageError(f"No job {id!r} is waiting.", "List the waiting ones with `kbc jobs`.")
    replies = _read_replies(id, parts, reply)
    for number, checked in replies.items():
        prompt = parts[number].prompt
        ReplyStore(root).save(prompt.key(AGENT), prompt.job, AGENT, checked, committed=prompt.shareable)
        if prompt.shared:
            _save(root, replace(parts[number], answered=True))
        else:
            withdraw_job(root, prompt)
    return [(parts[number].prompt, checked) for number, checked in replies.items()]


def clear_jobs(root: Path, *kinds: str, but: Container[str] = ()) -> None:
    """Withdraws the prompts of these kinds, or of all, but for those whose key is in `but`."""
    for posted in _all_posted(root):
        if (not kinds or posted.prompt.job in kinds) and posted.prompt.key(AGENT) not in but:
            withdraw_job(root, posted.prompt)


def post_job(root: Path, prompt: Prompt) -> None:
    from kbc.models.shapes import reply_schema

    posted = _read(_path(root, prompt))
    if posted is None or posted.answered:
        _save(root, _Posted(prompt, reply_schema(prompt.job, prompt.numbered, prompt.most_items)))


def bundle_jobs(root: Path) -> None:
    """Gathers the prompts that were posted since the last call into few large jobs."""
    bundles: list[list[_Posted]] = []
    for posted in sorted((one for one in _all_posted(root) if one.prompt.shared and not one.bundle), key=_urgency):
        if not bundles or not _has_room(bundles[-1], posted.prompt):
            bundles.append([])
        bundles[-1].append(posted)
    for parts in bundles:
        bundle = short_id(*(_prompt_id(posted.prompt) for posted in parts))
        for number, posted in enumerate(parts, 1):
            _save(root, replace(posted, bundle=bundle, part=number if len(parts) > 1 else 0))


def withdraw_job(root: Path, prompt: Prompt) -> None:
    _path(root, prompt).unlink(missing_ok=True)


def _has_room(parts: list[_Posted], prompt: Prompt) -> bool:
    first = parts[0].prompt
    size = sum(len(one.text) - one.shared for one in (prompt, *(posted.prompt for posted in parts)))
    alike = first.text[: first.shared] == prompt.text[: prompt.shared]
    return alike and len(parts) < _MOST_PARTS[prompt.job] and size <= _LARGEST_JOB_CHARACTERS


def _urgency(posted: _Posted) -> tuple[int, float, str]:
    job = posted.prompt.job
    return _FIRST_TO_LAST.index(job) if job in _FIRST_TO_LAST else -1, -posted.prompt.worth, posted.job_id


def _as_job(parts: list[_Posted]) -> Job:
    first = parts[0].prompt
    kind = "answer" if first.job == "research" else first.job  # an answer's reply fits both prompts
    if not parts[0].part:
        return Job(parts[0].job_id, kind, first.text, parts[0].schema)
    text = first.text[: first.shared] + _OF_PARTS.format(count=len(parts), first=parts[0].part)
    text += "".join(f"\n===== Part {one.part} =====\n{one.prompt.text[first.shared :]}\n" for one in parts)
    widest = max(parts, key=lambda one: one.prompt.numbered).schema
    part = widest | {"properties": {"part": {"type": "integer"}, **widest["properties"]}}
    part["required"] = list(part["properties"])
    schema = {"type": "object", "properties": {"parts": {"type": "array", "items": part}}, "required": ["parts"]}
    return Job(parts[0].job_id, kind, text, schema | {"additionalProperties": False})


def _read_replies(id: str, parts: dict[int, _Posted], text: str) -> dict[int, Reply]:
    from kbc.models.shapes import citations, read_parts, read_reply

    job = next(iter(parts.values())).prompt.job
    try:
        replies = {0: read_reply(job, text)} if 0 in parts else read_parts(job, text)
    except ValueError as fault:
        raise UsageError(
            f"The reply to job {id} does not fit its schema: {fault}.",
            "Send it again as one JSON object of the form that the job's prompt shows.",
        ) from None
    replies = {number: reply for number, reply in replies.items() if number in parts}
    if not replies:
        raise UsageError(f"The reply to job {id} has none of its parts.", f"They are {_listed(parts)}.")
    for number, reply in replies.items():
        lines = parts[number].prompt.numbered
        for position, cited in enumerate(citations(reply), 1):
            if not cited or not all(1 <= line <= lines for line in cited):
                raise UsageError(
                    f"Item {position} of {f'part {number} of ' if number else ''}the reply to job {id} cites {cited}.",
                    f"Send it again, citing at least one of the prompt's lines 1 to {lines} and no others.",
                )
        if job == "judge" and (left := set(range(1, lines + 1)) - {item["item"] for item in reply["verdicts"]}):
            raise UsageError(f"The reply to job {id} has no verdict on {_listed(left)}.", "Send one for every item.")
    return replies


def _listed(numbers: Iterable[int]) -> str:
    return ", ".join(map(str, sorted(numbers)))


def _prompt_id(prompt: Prompt) -> str:
    return prompt.key(AGENT)[:12]


def _path(root: Path, prompt: Prompt) -> Path:
    return root / _FOLDER / f"{_prompt_id(prompt)}.json"


def _save(root: Path, posted: _Posted) -> None:
    write_atomically(_path(root, posted.prompt), json.dumps(asdict(posted)).encode())


def _all_posted(root: Path) -> list[_Posted]:
    return list(filter(None, map(_read, sorted((root / _FOLDER).glob("*.json")))))


def _read(path: Path) -> _Posted | None:
    """A damaged job is no job: the next compile posts it again."""
    try:
        record = json.loads(path.read_bytes())
        return _Posted(**record | {"prompt": Prompt(**record["prompt"])})
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return None
