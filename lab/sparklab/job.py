"""A lab job as its `job.toml` describes it."""

import tomllib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

LAB = Path(__file__).resolve().parent.parent
JOBS = LAB / "jobs"
RECORDINGS = LAB / "recordings"


@dataclass(frozen=True)
class Interference:
    """One act from outside the job: a signal to a target, or a shell command in the sandbox."""

    when: str = ""
    delay: float = 0
    signal: str = ""
    target: str = ""
    command: str = ""


@dataclass(frozen=True)
class Mock:
    """An HTTP server that gives one answer to every request."""

    port: int
    status: int
    body: str


@dataclass(frozen=True)
class Sandbox:
    """Private mounts and a private loopback network, which a job may break freely."""

    setup: list[str] = field(default_factory=list)
    shuffle_service: bool = False


@dataclass(frozen=True)
class Fixed:
    conf: dict[str, str] = field(default_factory=dict)
    args: list[str] = field(default_factory=list)
    changes_result: bool = False


@dataclass(frozen=True)
class Job:
    name: str
    description: str
    set: str
    spark: str
    source: str
    outcome: Literal["succeeded", "failed"]
    cause: str = ""
    symptom: str = ""
    layer: str = ""
    retry: str = ""
    fix: str = ""
    expect: list[str] = field(default_factory=list)
    prepare: str = ""
    args: list[str] = field(default_factory=list)
    conf: dict[str, str] = field(default_factory=dict)
    worker_cores: int = 2
    time_zone: str = "UTC"
    log_layout: Literal["default", "iso", "json"] = "default"
    enforce_container_memory: bool = False
    interference: list[Interference] = field(default_factory=list)
    sandbox: Sandbox | None = None
    mock: Mock | None = None
    fixed: Fixed | None = None

    @property
    def folder(self) -> Path:
        return JOBS / self.name

    @property
    def settings_can_cure(self) -> bool:
        fixed = self.fixed
        return bool(fixed and fixed.conf and not fixed.args and not fixed.changes_result)

    def cured(self) -> "Job":
        """The same job with its fix applied, which must then succeed."""
        if self.fixed is None:
            raise ValueError(f"{self.name} has no [fixed] table: its fix is a change of code")
        return replace(
            self,
            conf=self.conf | self.fixed.conf,
            args=self.fixed.args or self.args,
            outcome="succeeded",
            expect=[],
        )


def job_names() -> list[str]:
    return sorted(path.parent.name for path in JOBS.glob("*/job.toml"))


def load_job(name: str) -> Job:
    table = tomllib.loads((JOBS / name / "job.toml").read_text())
    table["interference"] = [Interference(**act) for act in table.get("interference", [])]
    for key, kind in {"sandbox": Sandbox, "mock": Mock, "fixed": Fixed}.items():
        if key in table:
            table[key] = kind(**table[key])
    return Job(name=name, **table)


def mebibytes(size: str) -> int:
    """Of a size in `m` or `g`."""
    return int(size[:-1]) * {"m": 1, "g": 1024}[size[-1]]
