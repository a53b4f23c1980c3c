"""The settings of `schema/kbc.toml`. Their help texts also make the commented file and the reference page."""

import json
import tomllib
from collections.abc import Iterator
from dataclasses import Field, dataclass, field, fields, is_dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any

from kbc.errors import UsageError

SETTINGS_FILE = "schema/kbc.toml"


def _setting(default: Any, help: str, **limits: Any) -> Any:
    return field(default=default, metadata={"help": help, **limits})


@dataclass(frozen=True)
class GuardSettings:
    max_page_rounds: int = _setting(5, "The guard trips when one page has had this many rounds.", least=1)
    max_total_rounds: int = _setting(50, "It trips at this many file-backs and edits since the last rebuild.", least=1)
    min_fidelity: float = _setting(0.98, "It trips when a page keeps less than this share of its statements.", most=1)
    max_age_days: float = _setting(0, "It trips when the last rebuild is older than this. 0 is off.")
    on_trip: str = _setting(
        "rebuild", '"rebuild" at once, or "block" writes until `kbc rebuild`.', choices=("rebuild", "block")
    )
    sample: int = _setting(10, "How many recent questions, and how many probes, check a rebuild.")
    review_writes: bool = _setting(False, "Hold every file-back and edit for `kbc review`.")


@dataclass(frozen=True)
class RawSettings:
    mutable: tuple[str, ...] = _setting((), 'Living notes whose changes are accepted unasked, such as ["journal/**"].')
    encodings: tuple[str, ...] = _setting(
        (), 'How to read text that is not Unicode, such as ["cp1252", "letters/**=koi8-r"]. The last match wins.'
    )
    ocr: tuple[str, ...] = _setting((), 'Pictures that are sources, read with the ocr extra, such as ["scans/**"].')


@dataclass(frozen=True)
class CompileSettings:
    style: str = _setting(
        "facts",
        'With a model: "articles" in prose, or lists of "facts". It takes a rebuild.',
        choices=("articles", "facts"),
    )
    language: str = _setting("", 'The language of the articles, such as "German". "" is that of the sources.')
    key_fact_share: float = _setting(0.25, "The share of a long source that the embedded engine puts on pages.", most=1)


@dataclass(frozen=True)
class LlmSettings:
    context_tokens: int = _setting(4096, "The model's context size. Prompt and reply fit in it together.", least=1024)
    judge: str = _setting("", 'The model that judges reworded sentences. "" is the writing model, and "none" is off.')
    concurrency: int = _setting(4, "Calls in flight at once.", least=1)
    timeout_seconds: float = _setting(120, "How long one call may take.", least=0.01)
    retries: int = _setting(4, "Further tries after a failure that may pass.")
    temperature: float = _setting(0, "Sent to an endpoint that takes one. Some thinking models need about 0.6.", most=2)
    token_budget: int = _setting(0, "The most tokens that one command may use. 0 is no limit.")
    input_price: float = _setting(0, "Price of a million prompt tokens, for cost reports.")
    output_price: float = _setting(0, "Price of a million reply tokens.")


@dataclass(frozen=True)
class LocalModelSettings:
    embedding: str = _setting("sentence-transformers/all-MiniLM-L6-v2", 'Finds passages by meaning. "" is off.')
    reranker: str = _setting("cross-encoder/ms-marco-MiniLM-L6-v2", 'Orders what was found. "" is off.')
    entailment: str = _setting("cross-encoder/nli-deberta-v3-xsmall", 'Lets paraphrases pass the verifier. "" is off.')
    multilingual_embedding: str = _setting(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 'Embeds text that is not English. "" is off.'
    )
    multilingual_reranker: str = _setting(
        "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", 'Orders text that is not English. "" is off.'
    )
    keep_loaded_seconds: float = _setting(
        600, "How long the models stay loaded after a query from the shell. 0 is off."
    )


@dataclass(frozen=True)
class HistorySettings:
    snapshots: int = _setting(10, "How many snapshots to keep for `kbc diff` and `kbc rollback`.", least=1)


@dataclass(frozen=True)
class WatchSettings:
    settle_seconds: float = _setting(2, "How long a source must stay unchanged before it is compiled.")
    quiet_seconds: float = _setting(300, "How long a page must stay unchanged before its edits count as one round.")


@dataclass(frozen=True)
class Settings:
    model: str = _setting("", 'The LLM that compiles and answers, "agent" or "embedded". KBC_MODEL overrides it.')
    wiki: str = _setting("wiki", "The folder that kbc writes pages to.")
    guard: GuardSettings = field(default_factory=GuardSettings)
    raw: RawSettings = field(default_factory=RawSettings)
    compile: CompileSettings = field(default_factory=CompileSettings)
    llm: LlmSettings = field(default_factory=LlmSettings)
    local_models: LocalModelSettings = field(default_factory=LocalModelSettings)
    history: HistorySettings = field(default_factory=HistorySettings)
    watch: WatchSettings = field(default_factory=WatchSettings)


def load_settings(root: Path) -> Settings:
    try:
        table = tomllib.loads((root / SETTINGS_FILE).read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise UsageError(f"{SETTINGS_FILE} is not valid UTF-8 TOML: {error}.", "Correct that line.") from error
    settings: Settings = _read_table(Settings, table, "")
    check_wiki_folder(settings.wiki)
    return settings


def check_wiki_folder(name: str) -> None:
    parts = PurePosixPath(name).parts
    plain = parts and "/".join(parts) == name and "\\" not in name and not PureWindowsPath(name).anchor
    if not plain or any(part.startswith(".") for part in parts) or parts[0].lower() in ("raw", "schema"):
        raise UsageError(f"{name!r} cannot hold the wiki.", 'Name a folder of its own inside the base, such as "wiki".')


def all_settings() -> Iterator[tuple[str, Field[Any]]]:
    """Each setting with its table's name, which is empty at the top level."""
    for top in fields(Settings):
        if is_dataclass(top.type):
            yield from ((top.name, setting) for setting in fields(top.type))
        else:
            yield "", top


def settings_template(**chosen: str) -> str:
    lines = ["# kbc's settings. Those behind a # are at their defaults: remove the # to change one."]
    current = ""
    for table, setting in all_settings():
        if table != current:
            current = table
            lines += ["", f"[{table}]"]
        value = json.dumps(chosen.get(setting.name, setting.default), ensure_ascii=False)
        prefix = "" if setting.name in chosen else "# "
        lines += ["", f"# {setting.metadata['help']}", f"{prefix}{setting.name} = {value}"]
    return "\n".join(lines) + "\n"


def _read_table(kind: Any, table: dict[str, Any], prefix: str) -> Any:
    known = {setting.name: setting for setting in fields(kind)}
    values = {}
    for key, value in table.items():
        if key not in known:
            raise _unknown_key(prefix, key)
        if not is_dataclass(known[key].type):
            values[key] = _checked(prefix + key, known[key], value)
        elif isinstance(value, dict):
            values[key] = _read_table(known[key].type, value, f"{key}.")
        else:
            raise UsageError(f"{SETTINGS_FILE}: {key} is a table.", f"Write its settings under a [{key}] line.")
    return kind(**values)


def _checked(name: str, setting: Field[Any], value: Any) -> Any:
    rules = setting.metadata
    if setting.type in (int, float):
        least, most = rules.get("least", 0), rules.get("most", float("inf"))
        fits = type(value) in (int, setting.type) and least <= value <= most
        wanted = "a whole number" if setting.type is int else "a number"
        wanted += f" from {least} to {most}" if "most" in rules else f" of at least {least}"
    elif setting.type is bool:
        fits, wanted = isinstance(value, bool), "true or false"
    elif setting.type is str:
        fits = isinstance(value, str) and value in rules.get("choices", (value,))
        wanted = " or ".join(f'"{choice}"' for choice in rules.get("choices", ())) or "text in quotes"
    else:
        fits = isinstance(value, list) and all(isinstance(item, str) for item in value)
        wanted = 'a list such as ["notes/**"]'
    if not fits:
        raise UsageError(f"{SETTINGS_FILE}: {name} cannot be {value!r}.", f"Make it {wanted}.")
    return tuple(value) if isinstance(value, list) else value


def _unknown_key(prefix: str, key: str) -> UsageError:
    from difflib import get_close_matches

    message = f"{SETTINGS_FILE}: there is no setting {prefix}{key}."
    if any(word in key.lower() for word in ("api_key", "url", "endpoint")):
        return UsageError(message, "The endpoint and its key come only from OPENAI_BASE_URL and OPENAI_API_KEY.")
    homes = {table: f"[{table}]" for table, _ in all_settings() if table}
    for table, setting in all_settings():
        homes[setting.name] = f"{setting.name} " + (f"under [{table}]" if table else "at the top of the file")
    close = get_close_matches(key, homes, n=1, cutoff=0.5)
    return UsageError(message, f"Did you mean {homes[close[0]]}?" if close else "Remove that line.")
