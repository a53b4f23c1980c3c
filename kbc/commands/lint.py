"""Checks of the whole wiki, each a named rule. Nothing is changed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from kbc.adoption.findings import user_findings
from kbc.commands.status import source_changes, steady_inspection
from kbc.errors import UsageError
from kbc.guard.findings import as_sentence, drift_findings
from kbc.guard.limits import Inspection
from kbc.markdown.addresses import resolve_address
from kbc.markdown.front_matter import find_front_matter
from kbc.markdown.inline import links_in
from kbc.markdown.wikilinks import wikilinks_in
from kbc.query.disputes import disputes
from kbc.query.evidence import gather
from kbc.query.filing.records import recorded_claims
from kbc.query.grounding import check_against
from kbc.results import Finding
from kbc.results.guard import LintResult
from kbc.store.layout import LEDGER, MANIFEST, TOPICS
from kbc.store.manifest import PageKind, PageRecord
from kbc.store.stamps import Stamps
from kbc.text.size import PAGE_TOKENS, estimate_tokens, shorten
from kbc.text.terms import terms
from kbc.wiki.draft import DISAGREEMENT
from kbc.wiki.keys import FACT_ID
from kbc.wiki.page import PageFile, decode_page, read_page
from kbc.wiki.statements import Statement, parse_statements
from kbc.workspace import Workspace

RULES = {
    "altered-statement": "A statement was changed, and raw does not support the new wording.",
    "unsupported-statement": "Raw does not support an added line, or a cited line under Notes.",
    "changed-raw": "A pinned source has changed or is missing, or a source cannot be read.",
    "conflict-markers": "Git left conflict markers in a page.",
    "stray-page": "A copy of a page, as a merge or a sync can leave, that kbc no longer keeps up to date.",
    "deleted-statement": "A statement that kbc wrote, or that raw supports on your own page, is gone.",
    "broken-citation": "A citation names no fact, or leads to another file than its fact's source.",
    "broken-link": "A link leads to no file.",
    "invalid-front-matter": "The front matter is not valid YAML, or lacks the page's `type` or `id`.",
    "contradiction": "Two sources say the same but for a number, a date or a negation.",
    "stale-answer": "Raw now has better evidence for a filed question, or none.",
    "damaged-ledger": "A line of the ledger or the page manifest holds no record, as after a crash.",
    "duplicate-topic": "Two topics probably mean the same.",
    "oversize-page": "A page has grown well past 1,500 tokens.",
    "orphan": "No page links to this file.",
}
"""Worst first."""

_WARNINGS = tuple(RULES)[tuple(RULES).index("contradiction") :]
_OVERSIZE = PAGE_TOKENS + 600


@dataclass
class _File:
    path: str
    record: PageRecord | None
    data: bytes
    page: PageFile
    statements: list[Statement]
    notes: list[Statement]


def lint(ws: Workspace, ignore: Sequence[str] = ()) -> LintResult:
    for rule in set(ignore) - RULES.keys():
        raise UsageError(f"There is no lint rule {rule!r}.", f"The rules are: {', '.join(RULES)}.")
    ws.stamps = Stamps(ws.root, trust=False)
    inspection = steady_inspection(ws)
    files = list(_read_files(ws, inspection))
    findings = [
        *drift_findings(inspection),
        *user_findings(inspection.user_wiki, inspection.user_wiki.pages),
        *(finding for file in files if file.record for finding in (*_form(file), *_citations(ws, file))),
        *_stray_pages(files),
        *(finding for finding in _links(ws, files) if _is_kbcs_concern(inspection, finding)),
        *(() if "contradiction" in ignore or not files else _contradictions(ws, files)),
        *(() if "stale-answer" in ignore else _stale_answers(ws)),
        *(() if "duplicate-topic" in ignore else _duplicate_topics(ws)),
        *(Finding(p.path, 1, "changed-raw", p.kind, f"{p.message} {p.fix}") for p in source_changes(ws).problems),
        *(
            Finding(file, line, "damaged-ledger", "", "This line is skipped, and may be deleted.")
            for file, lines in ((LEDGER, ws.ledger.damaged_lines), (MANIFEST, ws.manifest.damaged_lines))
            for line in lines
        ),
    ]
    for finding in findings:
        finding.severity = "warning" if finding.rule in _WARNINGS else finding.severity
    order = {rule: rank for rank, rule in enumerate(RULES)}
    findings.sort(key=lambda finding: (order[finding.rule], finding.page, finding.line))
    return LintResult([finding for finding in findings if finding.rule not in ignore])


def _is_kbcs_concern(inspection: Inspection, finding: Finding) -> bool:
    """How adopted pages link is inherited, and without kbc's indexes nothing need link to its pages."""
    is_adopted = any(page.path == finding.page for page in inspection.user_wiki.pages)
    return not is_adopted and (inspection.ws.compiles_a_wiki or finding.rule != "orphan")


def _read_files(ws: Workspace, inspection: Inspection) -> Iterator[_File]:
    records = {found.path: found.record for found in inspection.survey.values()}
    for file in sorted((ws.root / ws.settings.wiki).rglob("*.md")):
        path = file.relative_to(ws.root).as_posix()
        if "/." not in path and file.is_file() and (ws.compiles_a_wiki or path in records):
            page, record = read_page(data := file.read_bytes()), records.get(path)
            statements = parse_statements(page.body, page.body_line, record.known_keys() if record else ())
            yield _File(path, record, data, page, statements, parse_statements(page.reader.notes, page.notes_line))


def _form(file: _File) -> Iterator[Finding]:
    text = decode_page(file.data)
    if file.page.conflicted:
        line = text.count("\n", 0, text.find("<<<<<<<")) + 1
        yield Finding(
            file.path, line, "conflict-markers", "<<<<<<<", "`kbc compile` settles them and keeps both sides' notes."
        )
    elif file.record and file.record.counts_rounds:
        if fault := _front_matter_fault(text, file.record):
            yield Finding(file.path, fault[0], "invalid-front-matter", "", fault[1])
        tokens = sum(
            estimate_tokens(statement.text + statement.tail)
            for statement in file.statements
            if statement.kind != "footnote"
        )
        if tokens > _OVERSIZE and not file.page.value("page_kind"):  # An article is never split.
            message = f"It has about {tokens:,} tokens outside Notes. `kbc rebuild` splits or trims it."
            yield Finding(file.path, 1, "oversize-page", file.record.title, message)


def _stray_pages(files: list[_File]) -> Iterator[Finding]:
    homes = {file.record.id: file.path for file in files if file.record}
    for file in files:
        page = str(file.page.value("id"))
        if not file.record and "rounds" in file.page.own and FACT_ID.fullmatch(page):
            where = f"to {homes[page]}" if page in homes else "elsewhere"
            message = f"Move any notes {where} and delete it, or take its `id` out to make it your own."
            yield Finding(file.path, 1, "stray-page", "", message)


def _front_matter_fault(text: str, record: PageRecord) -> tuple[int, str] | None:
    import yaml

    found = find_front_matter(text)
    front = "\n" * text.count("\n", 0, found.start) + found.text
    try:
        keys = yaml.load(front, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except yaml.YAMLError as error:
        line = error.problem_mark.line + 1 if isinstance(error, yaml.MarkedYAMLError) and error.problem_mark else 1
        return line, f"It is not valid YAML: {getattr(error, 'problem', error)}."
    if not isinstance(keys, dict) or not keys.get("type") or keys.get("id") != record.id:
        return 1, f"It needs `type: {record.kind}` and `id: {record.id}`."
    return None


def _citations(ws: Workspace, file: _File) -> Iterator[Finding]:
    for statement in (*file.statements, *file.notes):
        addresses = {link[3]: link[2] for link in statement.citation_links()}
        for fact in statement.facts:
            source = ws.index.sources.get(ws.index.source_of(fact) or "")
            if source is None:
                yield Finding(file.path, statement.line, "broken-citation", statement.text, f"Raw has no fact {fact}.")
            elif fact in addresses and resolve_address(file.path, addresses[fact]) != source.path:
                message = f"Fact {fact} is in {source.path}, but the link leads to {addresses[fact]}."
                yield Finding(file.path, statement.line, "broken-citation", statement.text, message)
    for statement in file.notes:
        facts = [fact for fact in map(ws.index.fact, statement.facts) if fact]
        if facts and statement.text and (claim := check_against(ws, statement.claim, facts)).verdict != "supported":
            message = f"{as_sentence(claim.reason)} Correct the note, or remove its citation."
            yield Finding(file.path, statement.line, "unsupported-statement", statement.text, message)


def _links(ws: Workspace, files: list[_File]) -> Iterator[Finding]:
    exists: dict[str, bool] = {}
    linked: set[str] = set()
    names = {file.path.casefold().removesuffix(".md"): file.path for file in files}
    names |= {name.rpartition("/")[2]: path for name, path in names.items()}
    for file in files:
        for statement in (
            statement for statement in (*file.statements, *file.notes) if statement.kind not in ("code", "unseen")
        ):
            linked.update(names.get(link["name"].strip().casefold(), "") for link in wikilinks_in(statement.markdown))
            for match in links_in(statement.markdown):
                target = resolve_address(file.path, match[2])
                if target is None or target == file.path or match[3] in statement.facts:
                    continue
                linked.add(target)
                if target not in exists:
                    exists[target] = "\0" not in target and (ws.root / target).exists()
                if not exists[target]:
                    yield Finding(file.path, statement.line, "broken-link", match[0], f"There is no file {target}.")
    for file in files:
        if file.path not in linked and (file.record is None or file.record.counts_rounds):
            whose = "" if file.record else " kbc did not write it, and leaves it alone."
            yield Finding(file.path, 1, "orphan", "", f"No page links to it.{whose}")


def _contradictions(ws: Workspace, files: list[_File]) -> Iterator[Finding]:
    """Those that pages show, and any between facts that share no topic."""
    places: dict[str, tuple[str, int]] = {}
    shown = []
    for file in (file for file in files if file.record):
        disputed = []
        for statement in file.statements:
            is_disputed = DISAGREEMENT in statement.section
            if statement.facts and (is_disputed or statement.facts[0] not in places):
                places[statement.facts[0]] = file.path, statement.line
                disputed += [statement.facts[0]] if is_disputed else []
        shown.append([fact for fact in map(ws.index.fact, disputed) if fact])
    everything = [
        fact for source in sorted(ws.index.sources) for fact in ws.index.page_facts(source) if fact.kind != "code"
    ]
    pairs = {}
    for facts in (*shown, everything):
        for pair in disputes(facts, ws.index.title_of):
            one, other = sorted(pair, key=lambda fact: fact.source)
            pairs[one.id, other.id] = one, other
    for one, other in pairs.values():
        if one.id in places and other.id in places:
            dates = [ws.index.by_path[fact.source].date for fact in (one, other)]
            first, second = (
                f"{fact.label} ({date})" if date else fact.label for fact, date in zip((one, other), dates, strict=True)
            )
            message = f"{first} says this, but {second} says: {shorten(other.standalone, 200)}"
            yield Finding(*places[one.id], "contradiction", one.standalone, message)


def _stale_answers(ws: Workspace) -> Iterator[Finding]:
    current = {ws.state.raw_digest()}
    for filed in ws.state.questions.values():
        if filed.id not in ws.manifest.families:
            continue
        cited = {fact.id for claim in recorded_claims(ws.index, filed.answer) for fact in claim.facts}
        rebuilt = [event["raw"] for event in ws.state.rebuilds[-1:] if event["seq"] > filed.answer["seq"]]
        message = "" if cited else "The sources no longer answer it."
        if current.isdisjoint([filed.answer["raw"], *rebuilt]):
            seen = cited | {fact_id for fact_id, _ in filed.answer["evidence"]}
            evidence = gather(ws, filed.text, raw_only=True).evidence
            if better := next((found.fact for found in evidence if found.needed and found.fact.id not in seen), None):
                message = f"It does not use {better.label}: {shorten(better.text, 160)} `kbc rebuild` answers it again."
        if message:
            yield Finding(ws.manifest.families[filed.id][0].path, 1, "stale-answer", filed.text, message)


def _duplicate_topics(ws: Workspace) -> Iterator[Finding]:
    topics = [record for record in ws.manifest.pages() if record.kind == PageKind.TOPIC and record.part == 1]
    alike: dict[str, list[int]] = defaultdict(list)
    for at, record in enumerate(topics):
        letters = (
            re.sub(r"[^\w+#]", "", record.title.casefold())
            .replace("our", "or")
            .replace("isa", "iza")
            .replace("tre", "ter")
        )
        words = " ".join(sorted(term for term in terms(record.title) if term != "of"))
        # Digits that differ only in their grouping, as in 3.1.1 and 3.11, are different things.
        alike[letters + repr(re.findall(r"\d+", record.title))].append(at)
        if " " in words:
            alike[words].append(at)
    pairs = {(group[0], other) for group in alike.values() for other in group[1:]}
    if ws.local_models:
        pairs.update(ws.local_models.similar_pairs([record.title for record in topics]))
    for first, second in pairs:
        message = f"It may mean the same as {topics[first].path}. If so, list it as an alias in {TOPICS}."
        yield Finding(topics[second].path, 1, "duplicate-topic", topics[second].title, message)
