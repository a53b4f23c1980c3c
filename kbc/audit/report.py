"""An audit as one HTML page that loads nothing and runs nothing."""

from collections import Counter
from collections.abc import Iterable
from difflib import SequenceMatcher
from html import escape
from itertools import groupby
from pathlib import Path

from kbc.audit import plot
from kbc.audit.results import OUTCOMES, RULES, AuditFinding, AuditResult, Loss, PageHistory, RawPassage, WikiHistory
from kbc.store.outputs import write_report_file
from kbc.text.size import counted

_OPEN_FINDINGS = 50
_PAGES_LISTED = 10
_STYLE = """
:root { color-scheme: light dark; --text: #1d2126; --soft: #5b6470; --line: #d9dde3; --card: #f7f8fa;
  --error: #b3261e; --warning: #8a5a00; --mark: #ffe2a8; --good: #2e7d4f }
@media (prefers-color-scheme: dark) { :root { --text: #e4e7eb; --soft: #9aa4b1; --line: #39404a; --card: #1c2026;
  --error: #ff8a80; --warning: #f0b957; --mark: #5c4410; --good: #6fcf97 } }
body { font: 16px/1.5 system-ui, sans-serif; color: var(--text); max-width: 58rem; margin: 2rem auto; padding: 0 1rem;
  overflow-wrap: anywhere }
h1 { margin-bottom: 0 } h2 { margin: 2rem 0 .5rem; font-size: 1.2rem } h3 { font-size: 1rem } p { margin: .4rem 0 }
.columns { display: flex; flex-wrap: wrap; gap: 0 3rem } .columns > * { flex: 1 1 20rem }
table { border-collapse: collapse; width: 100% } td { padding: .2rem .8rem .2rem 0; border-top: 1px solid var(--line) }
td:first-child { text-align: right; width: 3.5rem; white-space: nowrap; font-variant-numeric: tabular-nums }
article { background: var(--card); border-left: 4px solid var(--line); padding: .5rem 1rem; margin: .7rem 0;
  break-inside: avoid }
article.error { border-color: var(--error) } article.warning { border-color: var(--warning) }
.error .rule, p.error { color: var(--error) } .warning .rule { color: var(--warning) } p.good { color: var(--good) }
.rule, .reason, p.error, p.good { font-weight: 600 } .soft, blockquote { color: var(--soft) }
header { display: flex; flex-wrap: wrap; gap: 0 1rem; justify-content: space-between; font-size: .9rem }
blockquote { margin: .4rem 0; font-size: .92rem } code { font: .88rem ui-monospace, monospace }
mark, ins, del { background: var(--mark); color: var(--text) } ins { text-decoration: none } summary { cursor: pointer }
"""


def write_report(file: Path, result: AuditResult) -> None:
    write_report_file(file, _page(result).encode("utf-8", "replace"), result)


def _page(result: AuditResult) -> str:
    title = escape(f"Audit of {Path(result.root).name or result.root}")
    findings = result.findings
    totals = [counted(result.pages, "page"), counted(sum(result.claims.values()), "claim")]
    verdict = f"{counted(result.errors, 'error')} and {counted(len(findings) - result.errors, 'warning')}"
    verdict += f", with {result.max_errors:,} errors allowed" if result.max_errors else ""
    by_rule = Counter(finding.rule for finding in findings).most_common()
    by_page = Counter(finding.page for finding in findings).most_common(_PAGES_LISTED)
    parts = [
        '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">',
        """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">""",
        f"<title>{title}</title><style>{_STYLE}{plot.STYLE}</style><h1>{title}</h1>",
        f'<p class="soft">{" and ".join(totals)} in <code>{escape(result.wiki)}/</code>, against '
        f"{counted(result.sources, 'source')} in <code>{escape(result.raw)}/</code></p>",
        f'<p class="{"error" if result.exit_code else "good"}">{verdict}.</p>',
        *(f'<p class="soft">{escape(notice)}</p>' for notice in result.notices),
        f"<p>{escape(result.judged.summary)}</p>" if result.judged else "",
        *(f'<p class="error">{escape(problem.message)}</p>' for problem in result.problems),
        *(_history(result.history) if result.history else ()),
        '<div class="columns">',
        _table("Claims", ((count, OUTCOMES[outcome]) for outcome, count in result.claims.items() if count)),
        _table("Pages with most findings", ((count, f"<code>{escape(page)}</code>") for page, count in by_page)),
        "</div>",
        _table("Findings by rule", ((n, f'{rule} <span class="soft">{RULES[rule]}</span>') for rule, n in by_rule)),
        *_changes(result),
        ("<h2>Findings, worst first</h2>" if findings else ""),
        *map(_finding, findings[:_OPEN_FINDINGS]),
    ]
    if rest := findings[_OPEN_FINDINGS:]:
        parts += [f"<details><summary>{len(rest):,} more</summary>", *map(_finding, rest), "</details>"]
    parts.append(
        f'<p class="soft">{counted(sum(result.minor.values()), "slighter doubt")} not listed. '
        "A claim without a finding is not thereby proven: the rules compare words, and miss some faults.</p></html>\n"
    )
    return "\n".join(filter(None, parts))


def _table(heading: str, rows: Iterable[tuple[int, str]]) -> str:
    cells = "".join(f"<tr><td>{count:,}</td><td>{markup}</td></tr>" for count, markup in rows)
    return f"<section><h2>{heading}</h2><table>{cells}</table></section>" if cells else ""


def _finding(finding: AuditFinding) -> str:
    before, words, after = finding.text.partition(finding.words) if finding.words else (finding.text, "", "")
    text = escape(before) + (f"<mark>{escape(words)}</mark>" if words else "") + escape(after)
    evidence = _passage(finding.evidence)
    return (
        f'<article class="{finding.severity}"><header><code>{escape(finding.page)}:{finding.line}</code>'
        f'<span class="rule">{finding.rule} · {finding.severity}</span></header>'
        f'<p dir="auto">{text}</p><p class="reason">{escape(finding.message)}</p>{evidence}</article>'
    )


def _passage(passage: RawPassage | None) -> str:
    if passage is None:
        return ""
    return f"<blockquote><code>{escape(passage.source + passage.place)}</code> {escape(passage.text)}</blockquote>"


def _history(history: WikiHistory) -> list[str]:
    parts = ["<h2>Fidelity over time</h2>", f"<p>{history.summary}</p>"]
    if history.commits:
        parts.append(plot.fidelity_plot(history.commits))
        meaning = "Fidelity is the share of all supported facts written so far that are intact, so new facts raise it."
        parts.append(f'<p class="soft">{meaning}</p>')
    parts += map(_page_history, history.pages[:_PAGES_LISTED])
    if rest := history.pages[_PAGES_LISTED:]:
        parts += [f"<details><summary>{counted(len(rest), 'more page')}</summary>", *map(_page_history, rest)]
        parts.append("</details>")
    return parts


def _page_history(page: PageHistory) -> str:
    counts = f"{counted(page.rewrites, 'rewrite')}, {counted(page.unrepaired, 'fact')} lost or corrupted"
    line = f'<code>{escape(page.page)}</code> <span class="soft">{counts}{"" if page.exists else "; deleted"}</span>'
    if not page.losses:
        return f"<p>{line}</p>"
    return f"<details><summary>{line}</summary>{''.join(map(_loss, page.losses))}</details>"


def _loss(loss: Loss) -> str:
    repaired = f", repaired in <code>{loss.repaired_in[:7]}</code>" if loss.repaired_in else ""
    return (
        f'<article class="{"error" if loss.kind == "corruption" else "warning"}"><header>'
        f'<span><code>{loss.commit[:7]}</code> {loss.date}{repaired}</span><span class="rule">{loss.kind}</span>'
        f'</header>{_change("", loss.old, loss.new)}<p class="reason">{escape(loss.message)}</p>'
        f"{_passage(loss.evidence)}</article>"
    )


def _changes(result: AuditResult) -> list[str]:
    if result.since is None:
        return []
    parts = [
        f"<h2>Deleted or altered since {escape(result.since)}</h2>",
        ("<p>Nothing.</p>" if not result.changes else ""),
    ]
    for page, changes in groupby(result.changes, key=lambda change: change.page):
        parts += [
            f"<article><header><code>{escape(page)}</code></header>",
            *(_change(c.change, c.old, c.new) for c in changes),
            "</article>",
        ]
    return parts


def _change(label: str, before: str, after: str) -> str:
    old, new = before.split(), after.split()
    words = []
    for kind, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        gone, come = escape(" ".join(old[old_start:old_end])), escape(" ".join(new[new_start:new_end]))
        words += (
            [gone]
            if kind == "equal"
            else [(f"<del>{gone}</del>" if gone else ""), (f"<ins>{come}</ins>" if come else "")]
        )
    return f'<p dir="auto"><span class="soft">{escape(label)}</span> {" ".join(filter(None, words))}</p>'
