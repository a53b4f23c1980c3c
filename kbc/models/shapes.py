"""The shape of each job's reply. Evidence comes before the claim, because models write keys in schema order."""

import json
import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from kbc.models.prompt import JobName, Reply

_BOUNDS = ("maxItems", "minItems", "maxLength", "minimum", "maximum")
_THOUGHT_END = re.compile(r"</(?:think|thinking|thought)>")
_THOUGHT_START = re.compile(r"\s*<(?:think|thinking|thought)>")


def _hint(**bounds: Any) -> Any:
    """Keeps a constrained model from rambling. A reply that overruns it is still read."""
    return Field(json_schema_extra=bounds)


_Text = Annotated[str, AfterValidator(lambda text: text.encode("utf-8", "replace").decode())]
_Name = Annotated[_Text, BeforeValidator(lambda name: "" if name is None else name), _hint(maxLength=60)]
_Sentence = Annotated[_Text, _hint(maxLength=400)]
_Citations = Annotated[list[int], _hint(minItems=1, maxItems=4)]


class _Claim(BaseModel):
    sentences: _Citations
    claim: _Sentence
    topics: Annotated[list[_Name], _hint(maxItems=3)] = []
    heading: _Name = ""
    summary: bool = False


class _Alias(BaseModel):
    topic: _Name
    alias: _Name


class _Facts(BaseModel):
    claims: list[_Claim]
    aliases: Annotated[list[_Alias], _hint(maxItems=3)] = []
    title: _Name = ""


class _Statement(BaseModel):
    passages: _Citations
    statement: _Sentence


class _Answer(BaseModel):
    statements: list[_Statement]


_Lines = Annotated[list[Annotated[list[int], _hint(minItems=1, maxItems=2)]], _hint(minItems=1, maxItems=20)]


class _SummarySentence(BaseModel):
    lines: _Lines
    text: _Sentence


class _Subject(BaseModel):
    name: _Name
    kind: _Name = ""
    sense: _Name = ""
    aliases: Annotated[list[_Name], _hint(maxItems=4)] = []
    lines: _Lines


class _Read(BaseModel):
    title: Annotated[_Name, _hint(maxLength=160)] = ""
    summary: Annotated[list[_SummarySentence], _hint(maxItems=4)] = []
    subjects: list[_Subject]


class _Written(BaseModel):
    passages: _Citations
    text: _Sentence
    conclusion: bool = False


class _Block(BaseModel):
    type: Literal["paragraph", "list", "table"] = "paragraph"
    columns: Annotated[list[_Name], _hint(maxItems=5)] = []
    sentences: Annotated[list[_Written], _hint(maxItems=8)]


class _Section(BaseModel):
    heading: _Name = ""
    blocks: Annotated[list[_Block], _hint(maxItems=4)]


class _Article(BaseModel):
    sections: list[_Section]


class _Revision(BaseModel):
    sentence: int
    passages: Annotated[list[int], _hint(maxItems=4)]
    text: _Sentence


class _Revised(BaseModel):
    revisions: list[_Revision]


class _Verdict(BaseModel):
    item: int
    fault: Annotated[_Name, _hint(maxLength=160)] = ""
    verdict: Literal["supported", "unsupported", "contradicted"]


class _Judged(BaseModel):
    verdicts: list[_Verdict]


class _Research(_Answer):
    searches: Annotated[list[Annotated[_Text, _hint(maxLength=160)]], _hint(maxItems=3)] = []


class _Edit(BaseModel):
    old: _Text
    new: _Text


class _Edits(BaseModel):
    edits: list[_Edit]


class _Check(BaseModel):
    word: Annotated[_Text, _hint(maxLength=20)]


class _PlainText(BaseModel):
    text: _Text


_SHAPES: dict[JobName, type[BaseModel]] = {
    "facts": _Facts,
    "read": _Read,
    "article": _Article,
    "revise": _Revised,
    "judge": _Judged,
    "answer": _Answer,
    "research": _Research,
    "edits": _Edits,
    "check": _Check,
    "text": _PlainText,
}


def reply_schema(job: JobName, numbered: int, most_items: int, *, bounded: bool = True) -> dict[str, Any]:
    """The job's JSON Schema in strict form: no references, every field required, and nothing else allowed."""
    generated = _SHAPES[job].model_json_schema()

    def strict(node: dict[str, Any]) -> dict[str, Any]:
        if "$ref" in node:
            node = generated["$defs"][node["$ref"].rpartition("/")[2]]
        schema: dict[str, Any] = {name: node[name] for name in ("type", "enum") if name in node}
        if node["type"] == "object":
            fields = {name: strict(field) for name, field in node["properties"].items()}
            return schema | {"properties": fields, "required": list(fields), "additionalProperties": False}
        if node["type"] == "array":
            schema["items"] = strict(node["items"])
            node = {"maxItems": most_items} | node
        if node["type"] == "integer":
            node = {"minimum": 1, "maximum": numbered}
        return schema | {name: node[name] for name in _BOUNDS if bounded and name in node}

    return strict(generated)


def checked_reply(job: JobName, value: Any) -> Reply:
    """Raises a ValueError that says which fields are wrong."""
    try:
        return _SHAPES[job].model_validate(value).model_dump()
    except ValidationError as error:
        faults = [f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:3]]
        raise ValueError("; ".join(faults)) from None


def read_reply(job: JobName, text: str) -> Reply:
    """The reply in a model's text, past any thoughts, preamble or code fence. Nothing is repaired."""
    if not text.lstrip().startswith("{"):
        text = _without_thoughts(text, opened=job != "text")
    if not text.strip():
        raise ValueError("it is blank")
    if job == "text":
        return checked_reply(job, {"text": text})
    faults = []
    for value in reversed(list(_json_objects(text))):
        try:
            return checked_reply(job, value)
        except ValueError as fault:
            faults.append(str(fault))
    raise ValueError(faults[0] if faults else "it holds no complete JSON object")


def opens_with_thoughts(text: str) -> bool:
    return _THOUGHT_START.match(text) is not None


def _without_thoughts(text: str, *, opened: bool) -> str:
    """`opened` allows for chat templates that write the opening tag themselves."""
    end = _THOUGHT_END.search(text)
    if opens_with_thoughts(text):
        return text[end.end() :].lstrip() if end else ""
    return text[end.end() :] if end and opened else text


def _json_objects(text: str) -> Iterator[Any]:
    decoder = json.JSONDecoder(strict=False)
    position = 0
    while (position := text.find("{", position)) >= 0:
        try:
            value, position = decoder.raw_decode(text, position)
        except RecursionError:
            return
        except json.JSONDecodeError as error:
            position = max(error.pos, position + 1)
        else:
            yield value


def citations(reply: Reply) -> list[list[int]]:
    """The line numbers that each claim, statement, subject or sentence cites."""
    cited = [claim["sentences"] for claim in reply.get("claims", ())]
    cited += [statement["passages"] for statement in reply.get("statements", ())]
    for item in (*reply.get("summary", ()), *reply.get("subjects", ())):
        cited.append([number for run in item["lines"] for number in run])
    blocks = (block for section in reply.get("sections", ()) for block in section["blocks"])
    cited += [sentence["passages"] for block in blocks for sentence in block["sentences"]]
    return cited + [revision["passages"] for revision in reply.get("revisions", ()) if revision["text"].strip()]


def read_parts(job: JobName, text: str) -> dict[int, Reply]:
    """The replies to a job of several parts, by each part's number."""
    whole = next((value for value in reversed(list(_json_objects(text))) if "parts" in value), None)
    if whole is None or not isinstance(whole["parts"], list):
        raise ValueError('it holds no JSON object with a list of "parts"')
    replies = {}
    for part in whole["parts"]:
        if not isinstance(part, dict) or not isinstance(part.get("part"), int):
            raise ValueError('each of its parts needs its number as "part"')
        try:
            replies[part["part"]] = checked_reply(job, part)
        except ValueError as fault:
            raise ValueError(f"in part {part['part']}, {fault}") from None
    return replies
