"""Handing an agent the prompts that an endpoint would get, and taking its replies."""

from kbc.errors import UsageError
from kbc.models.jobs import pending_jobs, submit_reply, unused_replies
from kbc.models.prompt import Prompt, Reply
from kbc.results import RejectedClaim
from kbc.results.jobs import Job, Jobs
from kbc.workspace import Workspace

_REPLIES_WORTH_A_COMPILE = 16


def jobs(ws: Workspace, job_id: str | None, reply: str | None, limit: int) -> Jobs:
    refused: list[RejectedClaim] = []
    if reply is not None:
        if not job_id:
            raise UsageError("A reply needs the id of its job.", "`kbc jobs` lists the ids.")
        refused = [
            claim for answered in submit_reply(ws.root, job_id, reply) for claim in _check_at_once(ws, *answered)
        ]
    waiting = pending_jobs(ws.root)
    shown = [job for job in waiting if reply is not None or job_id in (None, job.id)]
    if job_id and reply is None and not shown:
        raise UsageError(f"No job {job_id!r} is waiting.", "`kbc jobs` lists the waiting ones.")
    if refused:
        ws.notify(
            f"To mend the refused sentences now, send job {job_id} again. Otherwise they come back in a later job."
        )
    if reply is not None and not waiting:
        ws.notify("That was the last job. Run `kbc compile` to verify the replies and update the pages.")
    elif reply is not None and unused_replies(ws.root) >= _REPLIES_WORTH_A_COMPILE:
        ws.notify("Run `kbc compile` now: it publishes what is ready, and puts the most valuable jobs first.")
    elif not waiting and not all(info.complete for info in ws.index.sources.values()):
        ws.notify("Some sources still lack your claims. `kbc compile` uses the replies so far, and hands out the rest.")
    return Jobs([Job(**vars(job)) for job in shown[: max(limit, 0)]], len(waiting), refused)


def _check_at_once(ws: Workspace, prompt: Prompt, reply: Reply) -> list[RejectedClaim]:
    if prompt.job == "judge":
        from kbc.verifier.judging.verdicts import Marking, Verdicts

        if not Verdicts(ws.root).mark([(Marking(**prompt.payload), reply)])[0]:
            ws.notify("These verdicts count for nothing: the judge was wrong on items that kbc had planted to test it.")
    elif prompt.job in ("article", "revise"):
        from kbc.compiler.articles.checking import refused_by_code

        return refused_by_code(prompt, reply)
    return []
