"""What every writing command does around its own change: count outside edits, ask the guard, publish, ask again."""

from collections.abc import Set
from functools import cached_property
from typing import TYPE_CHECKING

from kbc.compiler.choice import EngineRun
from kbc.errors import GuardError, ModelError
from kbc.guard.limits import AWAITS_THE_JUDGE, Inspection, inspect
from kbc.models.naming import recorded_model
from kbc.results.guard import RebuildResult
from kbc.workspace import Workspace

if TYPE_CHECKING:
    from kbc.compiler.plan import Plan, Planner
    from kbc.wiki.publish import Publisher


class Writer:
    def __init__(self, ws: Workspace, typing: Set[str] = frozenset()) -> None:
        """`typing` has the ids of pages that somebody is in the middle of editing: neither counted nor written."""
        self.ws = ws
        self._typing = {record.family for record in ws.manifest if record.id in typing} if typing else set()
        self._typing |= typing
        self._untouchable = set(self._typing)
        self.rebuilt: RebuildResult | None = None
        """The last automatic rebuild."""

    @cached_property
    def inspection(self) -> Inspection:
        """The pages as they stood when first needed after the last publish, with their outside edits counted."""
        inspection = inspect(self.ws)
        inspection.record_outside_edits(but=self._typing)
        return inspection

    @cached_property
    def planner(self) -> "Planner":
        from kbc.compiler.plan import Planner

        return Planner(self.ws)

    @cached_property
    def publisher(self) -> "Publisher":
        from kbc.wiki.publish import Publisher

        return Publisher(self.ws, self.inspection.survey)

    def plan(self) -> "Plan":
        return self.planner.plan(self.inspection.survey)

    def publish(self, plan: "Plan | None") -> "Publisher":
        from kbc.compiler.build import place_plan, publish

        publisher = self.publisher
        if plan is not None:
            plan.postpone(self._untouchable)
            place_plan(self.ws, publisher, plan)
        publish(self.ws, publisher, plan)
        self.look_again()
        return publisher

    def look_again(self) -> None:
        for name in ("inspection", "planner", "publisher"):
            self.__dict__.pop(name, None)

    def settle(self) -> None:
        """Publishes what is only pending: outside rounds, renames, and whatever git merged."""
        self.restore_lost_facts()
        self.publish(self.plan())

    def restore_lost_facts(self) -> None:
        """Compiles the pinned sources whose facts file is missing or damaged, and nothing else."""
        ws = self.ws
        if ws.state.pins.keys() - ws.index.sources.keys():
            from kbc.compiler.sources import update_sources
            from kbc.raw.scan import RawChanges, scan_raw

            report = update_sources(ws, EngineRun(ws, recorded_model(ws)).source_engine, RawChanges(scan_raw(ws).files))
            for problem in report.problems:
                if problem.kind == "model":
                    raise ModelError(problem.message, problem.fix)
                ws.notify(f"{problem.message} {problem.fix}")
            ws.index.search.flush()

    def spare_edited_pages(self) -> None:
        """They stay as they are: only a rebuild may clear the guard."""
        self._untouchable |= {
            found.record.family for found in self.inspection.pages if found.drift and not found.conflicted
        }

    def admit(self) -> None:
        """Lets a file-back or an edit go ahead, after a rebuild if one is due, or refuses it."""
        self.restore_lost_facts()
        if hindrance := self.rebuild_if_tripped():
            reasons = "; ".join(self.inspection.reasons())
            if self.rebuilt is None and self.ws.state.blocked is None:
                self.spare_edited_pages()
                self.settle()
            else:
                self.publish(None)
            failure = next((p for p in self.rebuilt.problems if p.kind == "model"), None) if self.rebuilt else None
            if failure:
                raise ModelError(
                    f"The guard has tripped ({reasons}), and the rebuild failed. {failure.message}", failure.fix
                )
            raise GuardError(f"The guard has tripped: {reasons}. Nothing was written.", hindrance)

    def conclude(self) -> RebuildResult | None:
        """After a write: rebuilds if it reached a limit."""
        if hindrance := self.rebuild_if_tripped():
            self.ws.notify(f"The guard has tripped: {'; '.join(self.inspection.reasons())}. {hindrance}")
        return self.rebuilt

    def rebuild_if_tripped(self) -> str:
        """Returns nothing if the guard is clear by then, and otherwise the way out."""
        ws = self.ws
        if not self.inspection.reasons():
            return ""
        if ws.settings.guard.on_trip == "block" or self.inspection.is_tripped_by_the_user():
            return "Run `kbc rebuild` to write again."
        if self.inspection.waits_for_the_judge():
            return AWAITS_THE_JUDGE
        if ws.state.paused:
            return "Automatic rebuilds are paused since the rollback. Run `kbc rebuild` to write again."
        from kbc.guard.rebuild import RebuildOptions, inputs_digest, run_rebuild

        blocked = ws.state.blocked and ws.state.blocked["inputs"] == inputs_digest(ws, self.inspection)
        if not blocked and (self.rebuilt is None or self.rebuilt.published):
            self.rebuilt = run_rebuild(ws, self.inspection, RebuildOptions(recorded_model(ws)))
            self.look_again()
            if self.rebuilt.published:
                return ""
        if self.rebuilt and self.rebuilt.outcome == "failed":
            return "The automatic rebuild could not finish, so the guard stays tripped. Run `kbc rebuild` when it can."
        return "The rebuild failed its check. `kbc rebuild` shows why, and `kbc rebuild --accept` publishes it anyway."
