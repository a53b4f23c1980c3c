"""An audit from start to end."""

from collections import Counter
from pathlib import Path

from kbc.audit.citations import Resolver
from kbc.audit.corpus import Corpus, lower_case_words
from kbc.audit.folders import Folders, find_folders
from kbc.audit.git import Repository
from kbc.audit.history import replay_history
from kbc.audit.judging import AuditJudge, most_doubtful, open_judge
from kbc.audit.pages import WikiPage, read_wiki_page
from kbc.audit.report import write_report
from kbc.audit.results import ERROR_SCORE, LISTED_SCORE, OUTCOMES, AuditFinding, AuditResult, Doubt, JudgedClaims
from kbc.audit.rules import PageRules, Verdict
from kbc.audit.since import changes_since
from kbc.errors import SourceError, UsageError
from kbc.progress import Progress
from kbc.results import Problem
from kbc.store.outputs import check_report_name
from kbc.text.size import counted


def audit(
    folder: Path,
    raw: str | Path | None,
    wiki: str | Path | None,
    since: str | None,
    report: Path | None,
    max_errors: int,
    progress: Progress,
    history: bool = False,
    budget: int | None = None,
) -> AuditResult:
    """With a `budget`, that many claims go to the judge."""
    _check_arguments(report, max_errors, budget)
    folders = find_folders(folder, raw, wiki)
    if report and report.resolve().is_relative_to(folders.raw.resolve()):
        raise UsageError(f"{report} is among the sources, which an audit leaves alone.", "Name a file somewhere else.")
    judge = open_judge(folders.wiki, progress) if budget else None
    names = folders.name(folders.wiki), folders.name(folders.raw)
    result = AuditResult(str(folders.root), *names, max_errors=max_errors, since=since)
    pages = _read_pages(folders, result)
    if since is not None:
        result.changes = changes_since(folders, since, pages)
    repository = Repository(folders, "HEAD") if history else None
    corpus = Corpus(folders.raw_files, progress)
    if not corpus.sources:
        cause = " ".join([f"{folders.raw} holds no readable source.", *corpus.unreadable[:1]])
        raise UsageError(cause, "Name the sources' folder with --raw.")
    result.sources = len(corpus.sources)
    result.notices += [f"{cause} It is left out as evidence." for cause in corpus.unreadable]
    resolver = Resolver(folders, corpus, pages)
    verdicts = _check_pages(pages, corpus, resolver, result, progress)
    if judge and budget:
        _judge(judge, [verdict for _, verdict in verdicts], budget, result)
    _record_verdicts(verdicts, result)
    if repository:
        result.history = replay_history(repository, corpus, resolver, progress)
        if repository.is_shallow:
            result.notices.append("The clone is shallow, so its history starts late. Run `git fetch --unshallow`.")
    result.findings.sort(key=lambda finding: (-finding.score, finding.page, finding.line))
    result.errors = sum(finding.severity == "error" for finding in result.findings)
    if report:
        write_report(report, result)
    return result


def _check_arguments(report: Path | None, max_errors: int, budget: int | None) -> None:
    if max_errors < 0:
        raise UsageError(f"The threshold cannot be {max_errors}.", "Give a whole number from 0 up.")
    if budget is not None and budget < 1:
        raise UsageError(f"The budget cannot be {budget}.", "Give a number of claims from 1 up.")
    if report:
        check_report_name(report, (".html", ".htm"))


def _read_pages(folders: Folders, result: AuditResult) -> dict[str, WikiPage]:
    pages = {}
    files = {path: file for path, file in folders.wiki_files.items() if folders.is_content(path)}
    if not files:
        raise UsageError(f"{folders.wiki} holds no Markdown pages.", "Name the pages' folder with --wiki.")
    for path, file in files.items():
        try:
            pages[path] = read_wiki_page(path, file.read_bytes())
        except (SourceError, OSError) as error:
            cause = error.message if isinstance(error, SourceError) else f"{path} cannot be read: {error.strerror}."
            _record(result, path, 1, "", Doubt("unreadable-page", ERROR_SCORE, "", cause))
    result.pages = len(files)
    return pages


def _check_pages(
    pages: dict[str, WikiPage], corpus: Corpus, resolver: Resolver, result: AuditResult, progress: Progress
) -> list[tuple[str, Verdict]]:
    common = lower_case_words(" ".join(claim.text for page in pages.values() for claim in page.claims))
    verdicts = []
    for done, (path, page) in enumerate(pages.items(), 1):
        for line, doubt in resolver.dead_ends(path):
            _record(result, path, line, doubt.words, doubt)
        verdicts += [(path, found) for found in PageRules(page, resolver.cited_by(page), corpus, common).verdicts()]
        progress("Checking pages", done, len(pages))
    return verdicts


def _judge(judge: AuditJudge, verdicts: list[Verdict], budget: int, result: AuditResult) -> None:
    chosen = [verdicts[at] for at in most_doubtful(verdicts, budget)]
    tally = result.judged = JudgedClaims(judge.model)
    for verdict, doubt in zip(chosen, judge.doubts(chosen, tally), strict=True):
        if doubt:
            verdict.outcome = "flagged"
            verdict.doubts.append(doubt)
    result.problems += judge.problems
    if tally.void:
        cause = f"The judge failed on the planted items, so {counted(tally.void, 'claim')} went unjudged."
        result.problems.append(Problem("", "model", cause, "Name a more capable model in KBC_MODEL or `llm.judge`."))
    if tally.waiting and not judge.problems:
        result.notices.append("Claims wait for the judge. Answer `kbc jobs`, then run this audit again.")


def _record_verdicts(verdicts: list[tuple[str, Verdict]], result: AuditResult) -> None:
    for path, verdict in verdicts:
        # A claim is listed once for each rule.
        for doubt in {doubt.rule: doubt for doubt in reversed(verdict.doubts)}.values():
            _record(result, path, verdict.case.claim.line, verdict.case.claim.text, doubt)
    outcomes = Counter(verdict.outcome for _, verdict in verdicts)
    result.claims = {outcome: outcomes[outcome] for outcome in OUTCOMES}


def _record(result: AuditResult, page: str, line: int, text: str, doubt: Doubt) -> None:
    if doubt.score < LISTED_SCORE:
        result.minor[doubt.rule] = result.minor.get(doubt.rule, 0) + 1
        return
    score = round(doubt.score, 3)
    severity = "error" if score >= ERROR_SCORE else "warning"
    result.findings.append(
        AuditFinding(page, line, doubt.rule, text, doubt.message, severity, score, doubt.words, doubt.evidence)
    )
