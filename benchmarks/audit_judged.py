"""How many real faults the audit finds, by rules and with a judge: `python -m benchmarks.audit_judged DATA BASE`.

The faults in wikis/agentic-faults.jsonl and the edits in wikis/agentic-edits.jsonl are model-labelled. Each page is
taken as it was before the commit that fixed it. BASE is a folder, made if need be, that keeps the judge's verdicts and
an agent's jobs. With KBC_MODEL=agent, run this, have fresh agents answer `kbc -C BASE jobs`, and run it again. Without
BASE, only the rules are measured.
"""

import argparse
import subprocess
from collections import Counter
from pathlib import Path

from benchmarks.audit_edits import Wiki, cloned, labelled, real_changes
from kbc import KnowledgeBase
from kbc.audit.corpus import letters
from kbc.audit.judging import AuditJudge, most_doubtful, open_judge
from kbc.audit.pages import read_wiki_page
from kbc.audit.results import JudgedClaims
from kbc.audit.rules import PageRules, Verdict
from kbc.progress import no_progress

_BUDGET = 1000
_LAST_LETTERS = 8
"""Where a fault's words run over two sentences, these find the second."""


def faults(wiki: Wiki, labels: list[dict[str, str]], judge: AuditJudge | None, budget: int) -> dict[str, int]:
    """A fault is found if its sentence has a finding. refused counts all claims, so it bounds the false alarms."""
    verdicts: list[Verdict] = []
    pages: dict[tuple[str, str], range] = {}
    for commit, path in dict.fromkeys((label["fixed_in"], label["page"]) for label in labels):
        page = read_wiki_page(path, subprocess.check_output(["git", "show", f"{commit}^:{path}"], cwd=wiki.root))
        start = len(verdicts)
        verdicts += PageRules(page, wiki.resolver.cited_by(page), wiki.corpus).verdicts()
        pages[commit, path] = range(start, len(verdicts))
    chosen, tally = most_doubtful(verdicts, budget), JudgedClaims("")
    doubts = judge.doubts([verdicts[at] for at in chosen], tally) if judge else []
    refused = {at for at, doubt in zip(chosen, doubts, strict=False) if doubt}
    misreported = {at for at, doubt in zip(chosen, doubts, strict=False) if doubt and doubt.rule == "contradicted"}
    flagged = {at for at, verdict in enumerate(verdicts) if verdict.outcome == "flagged"}
    figures = Counter({"faults": len(labels), "faults.claims": len(verdicts), "faults.claims_flagged": len(flagged)})
    figures["faults.judge.contradicted"] = len(misreported)
    for label in labels:
        on_page = {at: letters(verdicts[at].case.claim.text) for at in pages[label["fixed_in"], label["page"]]}
        words = letters(label["words"])
        places = {at for at, text in on_page.items() if words in text}
        places = places or {at for at, text in on_page.items() if words[-_LAST_LETTERS:] in text}
        figures["faults.within_budget"] += not places.isdisjoint(chosen)
        figures["faults.found_by_rules"] += not places.isdisjoint(flagged)
        figures["faults.found_as_contradicted"] += not places.isdisjoint(misreported)
        figures["faults.found"] += not places.isdisjoint(flagged | refused)
    return {**figures, **{f"faults.judge.{name}": n for name, n in vars(tally).items() if name != "model"}}


def edits(wiki: Wiki, labels: list[dict[str, str]], judge: AuditJudge | None) -> dict[str, int]:
    """An edit is seen if it is a corruption or a deletion, or the judge refuses the new statement."""
    figures, for_the_judge = Counter[str](), []
    for edit, change, after in real_changes(wiki, labels):
        seen = bool(change and change.kind in ("corruption", "deletion"))
        name = f"edits.{edit['label']}"
        figures.update({name: 1, f"{name}.seen_by_rules": seen, f"{name}.seen": seen})
        if change and change.new and not seen:
            rules = next(rules for rules in after if rules.page.path == change.page)
            case = rules.case([claim.text for claim in rules.page.claims].index(change.new))
            for_the_judge += [(name, rules.verdict(case))] if case.found else []
    if judge:
        tally = JudgedClaims("")
        doubts = judge.doubts([verdict for _, verdict in for_the_judge], tally)
        figures.update(f"{name}.seen" for (name, _), doubt in zip(for_the_judge, doubts, strict=True) if doubt)
        figures.update({"edits.judge.waiting": tally.waiting, "edits.judge.void": tally.void})
    return dict(figures)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("data", type=Path, help="holds wikis/")
    parser.add_argument("base", type=Path, nargs="?")
    parser.add_argument("--budget", type=int, default=_BUDGET, help="claims to judge, over all the faulty pages")
    parser.add_argument("--only", choices=("faults", "edits"))
    arguments = parser.parse_args()
    if arguments.base and not arguments.base.exists():
        KnowledgeBase.init(arguments.base)
    judge = open_judge(arguments.base, no_progress) if arguments.base else None
    with cloned(arguments.data) as wiki:
        found = (
            {}
            if arguments.only == "edits"
            else faults(wiki, labelled(arguments.data, "faults"), judge, arguments.budget)
        )
        found |= {} if arguments.only == "faults" else edits(wiki, labelled(arguments.data, "edits"), judge)
    for name, value in sorted(found.items()):
        print(f"{name:40} {value:,}")
    for problem in judge.problems if judge else ():
        print(problem.message, problem.fix)
