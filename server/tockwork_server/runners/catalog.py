"""The job types that this node offers: built in, a namespace's, a task, or declared by the owner."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from tockwork_schemas import load_type
from tockwork_server.jobs.fairness import Needs
from tockwork_server.jobs.model import Cause, Job, Outcome
from tockwork_server.roles import Caller
from tockwork_server.runners import declared, process
from tockwork_server.runners.attempt import Attempt
from tockwork_server.runners.declared_args import bad_setting
from tockwork_server.runners.http import request
from tockwork_server.runners.job_type import JobType
from tockwork_server.runners.python import PythonFunction
from tockwork_server.runners.python_link import Signature
from tockwork_server.runners.python_pool import PythonPool
from tockwork_server.runners.signatures import Signatures
from tockwork_server.runners.spool.runner import SpoolRunner
from tockwork_server.runners.wrapper import Order


class Catalog(Mapping[str, JobType]):
    def __init__(self, python: PythonPool, spools: Mapping[str, SpoolRunner]) -> None:
        self._python, self._spools = python, spools
        self._fixed = {each.name: each for each in _built_in(python)}
        self._all = self._fixed
        self._section: dict[str, Any] = {}
        self.signatures = Signatures(self._take_signature)

    def __getitem__(self, name: str) -> JobType:
        return self._all[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)

    def get(self, name: str) -> JobType | None:  # type: ignore[override]
        return self._all.get(name)

    def needs(self, name: str) -> Needs | None:
        job_type = self._all.get(name)
        return job_type.needs if job_type else None

    def caller_of(self, job: Job) -> Caller:
        job_type = self._all.get(job.command)
        return job_type.calls_as(job) if job_type and job_type.calls_as else job.caller

    def add(self, types: Iterable[JobType]) -> None:
        self._fixed.update((each.name, each) for each in types)

    def declare(self, section: dict[str, Any]) -> None:
        """Take the `[job_types]` of tockwork.toml, which its schema has passed, or else none of them."""
        for name in set(section).intersection(self._fixed):
            raise bad_setting(f"job_types.{name}", "has the name of a built-in job type or task.")
        self._all = self._fixed | {
            name: declared.job_type(name, entry, self._python, self._spools)
            for name, entry in section.items()
        }
        self._section = section
        self.signatures.watch(
            {
                name: run
                for name, entry in section.items()
                if isinstance(run := self._all[name].run, PythonFunction)
                and not entry.keys() >= {"args", "description"}
            }
        )

    def _take_signature(self, name: str, found: Signature | None) -> None:
        """What the owner has declared goes first."""
        entry = self._section[name]
        self._all[name] = replace(
            self._all[name],
            description=entry.get("description", found.description if found else ""),
            signature=found.args if found and "args" not in entry else None,
        )


def _built_in(python: PythonPool) -> list[JobType]:
    shell = JobType(
        "shell",
        "Run a script in bash.",
        _run_shell,
        load_type("shell_args"),
        role="admin",
        vet=process.require_args_to_fit,
        code=("script",),
    )
    http = JobType(
        "http",
        "Call a URL, and fail unless the answer is as expected. It checks that a site is up.",
        PythonFunction(python, f"{__package__}.http.job:run", cwd=str(python.machine.home.root)),
        load_type("http_args"),
        role="admin",
        vet=lambda author, args: request.check(args),
    )
    return [shell, JobType("noop", "Do nothing, and succeed.", _run_noop), http]


async def _run_noop(attempt: Attempt) -> Outcome:
    return Outcome(Cause.SUCCEEDED)


async def _run_shell(attempt: Attempt) -> Outcome:
    args = attempt.args
    env = {"TOCKWORK_ARGS": attempt.args_as_text(), **args.get("env", {})}
    argv = process.under_env_file(args, attempt, ["bash", "-c", "--", args["script"]], env)
    order = Order(argv, env, args.get("cwd"))
    return await process.run(attempt, order, at_most=args.get("role", "admin"))
