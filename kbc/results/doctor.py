"""What `doctor` returns."""

from dataclasses import dataclass

from kbc.results import Result


@dataclass
class Diagnosis:
    name: str
    ok: bool
    detail: str
    fix: str = ""


@dataclass
class DoctorResult(Result):
    checks: list[Diagnosis]
    endpoint_failed: bool = False

    def _exit_codes(self) -> tuple[int, ...]:
        return (5 if self.endpoint_failed else int(not all(check.ok for check in self.checks)),)
