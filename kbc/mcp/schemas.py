"""A tool's output schema, from the result that the library returns."""

from typing import Any, get_args

from pydantic import TypeAdapter

_OF_EVERY_REPLY = {
    "exit_code": {"type": "integer", "description": "As the command's: 0 only if all went well."},
    "error": {"type": "string", "description": "Why the call was refused."},
    "fix": {"type": "string"},
}
_OF_A_PAGE = {
    "next_offset": {"type": "integer", "description": "There is more: call again with this as `offset`."},
    "characters": {"type": "integer", "description": "The length of the whole text."},
}


def output_schema(returned: Any, paged: bool) -> dict[str, Any]:
    """Only `exit_code` is required, since clients hold a refusal to the schema as well."""
    properties: dict[str, Any] = {}
    definitions: dict[str, Any] = {}
    for result in get_args(returned) or (returned,):
        schema = TypeAdapter(result).json_schema(mode="serialization")
        properties |= schema["properties"]
        definitions |= schema.get("$defs", {})
    properties |= _OF_EVERY_REPLY | (_OF_A_PAGE if paged else {})
    return {"type": "object", "properties": properties, "required": ["exit_code"], "$defs": definitions}
