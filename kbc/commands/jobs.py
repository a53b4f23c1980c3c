"""Handing an agent the prompts that an endpoint would get, and taking its replies."""

from kbc.errors import UsageError
from kbc.models.jobs import pending_jobs, submit_reply
from kbc.results.jobs import Job, Jobs
from kbc.workspace import Workspace


def jobs(ws: Workspace, job_id: str | None, reply: str | None, limit: int) -> Jobs:
    if reply is not None:
        if not job_id:
            raise UsageError("A reply needs the id of its job.", "`kbc jobs` lists the ids.")
        submit_reply(ws.root, job_id, reply)
    waiting = pending_jobs(ws.root)
    shown = [job for job in waiting if reply is not None or job_id in (None, job.id)]
    if job_id and reply is None and not shown:
        raise UsageError(f"No job {job_id!r} is waiting.", "`kbc jobs` lists the waiting ones.")
    if reply is not None and not waiting:
        ws.notify("That was the last job. Run `kbc compile` to verify the replies and update the pages.")
    elif not waiting and not all(info.complete for info in ws.index.sources.values()):
        ws.notify("Some sources still lack your claims. `kbc compile` uses the replies so far, and hands out the rest.")
    return Jobs([Job(**vars(job)) for job in shown[: max(limit, 0)]], len(waiting))
