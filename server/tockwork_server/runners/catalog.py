"""The job types that this node offers: built in, a namespace's, a task, or declared by the owner."""

import json
import os
import posixpath
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import referencing
from jsonschema import Draft202012Validator, SchemaError
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from tockwork_schemas import Schema, load_type
from tockwork_server.errors import Invalid, did_you_mean
from tockwork_server.jobs.fairness import Needs
from tockwork_server.jobs.model import Cause, Outcome
from tockwork_server.runners import env_file, process, with_env_file
from tockwork_server.runners.attempt import Attempt
from tockwork_server.runners.http.job_type import http_job_type
from tockwork_server.runners.job_type import JobType
from tockwork_server.runners.python import PythonFunction, Signature
from tockwork_server.runners.python_pool import PythonPool
from tockwork_server.runners.signatures import Signatures
from tockwork_server.runners.slurm import directives
from tockwork_server.runners.spool.program import Program, Route
from tockwork_server.runners.spool.runner import SpoolRunner
from tockwork_server.runners.transport.host import Address, Host
from tockwork_server.validation import Checker, path_text

# {name} stands for an argument, {{name}} for the text {name}; ${name} is left to whatever reads it.
_PLACEHOLDER = re.compile(r"\{(\{[A-Za-z_][\w-]*\})\}|(?<!\$)\{([A-Za-z_][\w-]*)\}")
_KEYWORDS = {
    *Draft202012Validator.VALIDATORS,
    *("then", "else", "definitions", "title", "description", "default", "examples", "deprecated"),
}


class Catalog(Mapping[str, JobType]):
    def __init__(self, python: PythonPool, slurm: SpoolRunner, ssh: SpoolRunner) -> None:
        self._python, self._slurm, self._ssh = python, slurm, ssh
        self._fixed = {each.name: each for each in (*_built_in(), http_job_type(python))}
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

    def add(self, types: Iterable[JobType]) -> None:
        self._fixed.update((each.name, each) for each in types)

    def declare(self, section: dict[str, Any]) -> None:
        """Take the `[job_types]` of tockwork.toml, which its schema has passed, or else none of them."""
        for name in set(section).intersection(self._fixed):
            raise _bad_setting(f"job_types.{name}", "has the name of a built-in job type or task.")
        self._all = self._fixed | {
            name: _declared(name, entry, self._python, self._slurm, self._ssh)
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


def _built_in() -> list[JobType]:
    shell = JobType(
        "shell",
        "Run a script in bash.",
        _run_shell,
        load_type("shell_args"),
        role="admin",
        vet=process.require_args_to_fit,
        code=("script",),
    )
    return [shell, JobType("noop", "Do nothing, and succeed.", _run_noop)]


async def _run_noop(attempt: Attempt) -> Outcome:
    return Outcome(Cause.SUCCEEDED)


async def _run_shell(attempt: Attempt) -> Outcome:
    args = attempt.args
    env = {"TOCKWORK_ARGS": attempt.args_as_text(), **args.get("env", {})}
    argv = _with_env_file(args, attempt, ["bash", "-c", "--", args["script"]], env)
    return await process.run(attempt, argv, env, args.get("cwd"), at_most=args.get("role", "admin"))


async def _run_argv(entry: dict[str, Any], attempt: Attempt) -> Outcome:
    return await process.run(attempt, *_command(entry, attempt), entry.get("cwd"))


async def _hand_over(
    runner: SpoolRunner, entry: dict[str, Any], options: list[str], attempt: Attempt
) -> Outcome:
    async def prepare(host: Host, folder: str) -> Program:
        return (_far_program if "host" in entry else _near_program)(entry, options, attempt, host)

    return await runner.submit(attempt, Route([Address(entry.get("host"))], waits=True), prepare)


def _near_program(
    entry: dict[str, Any], options: list[str], attempt: Attempt, host: Host
) -> Program:
    (program, *rest), env = _command(entry, attempt)
    argv = [os.path.expanduser(program), *rest]  # noqa: PTH111
    return Program(argv, env, str(process.working_folder(entry.get("cwd"))), options)


def _far_program(
    entry: dict[str, Any], options: list[str], attempt: Attempt, host: Host
) -> Program:
    """Its `env_file` is read here, since `cwd` is there."""
    (program, *rest), env = _filled_in(entry, attempt)
    path = entry.get("env_file") and env_file.locate(entry["env_file"], attempt.machine.home.root)
    cwd = posixpath.join(host.home, host.expanded(entry.get("cwd", "")))
    argv = [host.expanded(program), *rest]
    return Program(argv, env, cwd, options, env_file.read(path) if path else {})


def _command(entry: dict[str, Any], attempt: Attempt) -> tuple[list[str], dict[str, str]]:
    argv, env = _filled_in(entry, attempt)
    return _with_env_file(entry, attempt, argv, env), env


def _filled_in(entry: dict[str, Any], attempt: Attempt) -> tuple[list[str], dict[str, str]]:
    def value(match: re.Match[str]) -> str:
        found = match[1] or attempt.args[match[2]]
        return found if isinstance(found, str) else json.dumps(found, ensure_ascii=False)

    argv = [_PLACEHOLDER.sub(value, word) for word in entry["argv"]]
    return argv, {"TOCKWORK_ARGS": attempt.args_as_text(), **entry.get("env", {})}


def _with_env_file(
    given: dict[str, Any], attempt: Attempt, argv: list[str], env: dict[str, str]
) -> list[str]:
    if "env_file" not in given:
        return argv
    machine, cwd = attempt.machine, given.get("cwd")
    folder = process.working_folder(cwd) if cwd else machine.home.root
    path = env_file.locate(given["env_file"], folder)
    env_file.read(path)  # so that a fault is the job's error, and not only in its log
    return with_env_file.command(path, argv, machine.environment | env)


def _declared(
    name: str, entry: dict[str, Any], python: PythonPool, slurm: SpoolRunner, ssh: SpoolRunner
) -> JobType:
    where = f"job_types.{name}"
    if ("argv" in entry) == ("python" in entry):
        raise _bad_setting(where, "needs either argv or python, and not both.")
    if "interpreter" in entry and "python" not in entry:
        raise _bad_setting(f"{where}.interpreter", "needs python. In argv, name it as the program.")
    schema = _args_schema(entry, where)
    free = [] if "role" in entry else _free_texts(entry.get("argv", []), schema or {}, where)
    rights = {"role": entry.get("role", "admin" if free else "operate"), "free_texts": tuple(free)}
    declare = partial(JobType, name, entry.get("description", ""), args=schema, **rights)
    in_slurm = entry.get("runner") == "slurm"
    if "directives" in entry and not in_slurm:
        raise _bad_setting(f"{where}.directives", 'needs runner = "slurm".')
    if in_slurm or "host" in entry:
        if "argv" not in entry:
            raise _bad_setting(where, "needs argv to run in Slurm or on a host.")
        runner = slurm if in_slurm else ssh
        return declare(
            run=partial(_hand_over, runner, entry, _slurm_options(entry, where)),
            kind="slurm" if in_slurm else "argv",
            runner=runner.name,
            vet=process.require_args_to_fit,
            holds_slot=False,
            begins_later=True,
        )
    if "argv" in entry:
        return declare(run=partial(_run_argv, entry), kind="argv", vet=process.require_args_to_fit)
    surroundings = {key: entry.get(key) for key in ("env", "cwd", "env_file", "interpreter")}
    run = PythonFunction(python, entry["python"], **surroundings)
    return declare(run=run, kind="python")


def _slurm_options(entry: dict[str, Any], where: str) -> list[str]:
    try:
        given = entry.get("directives", {})
        return directives.as_words({name: str(value) for name, value in given.items()})
    except Invalid as error:
        raise _bad_setting(f"{where}.directives", f"is wrong. {error.message}") from error


def _free_texts(argv: list[str], schema: Schema, where: str) -> list[str]:
    """The arguments in `argv` whose value a caller may make up. Any program might run one."""
    names = dict.fromkeys(_placeholders(argv, where))
    return [name for name in names if _is_free_text(schema.get("properties", {}).get(name))]


def _is_free_text(rules: Any) -> bool:
    if not isinstance(rules, dict):
        return True
    types = rules.get("type", "string")
    kinds = {types} if isinstance(types, str) else set(types)
    is_choice = "enum" in rules or "const" in rules
    return not (is_choice or kinds <= {"integer", "number", "boolean", "null"})


def _args_schema(entry: dict[str, Any], where: str) -> Schema | None:
    """The declared schema, tightened: no unknown argument, and a value for each placeholder."""
    schema = dict(entry.get("args", {}))
    _check_schema(schema, f"{where}.args")
    _check_defaults(schema, f"{where}.args")
    properties = schema.get("properties")
    if properties is not None and not {"allOf", "anyOf", "oneOf", "if", "$ref"} & set(schema):
        schema.setdefault("additionalProperties", False)
    for name in _placeholders(entry.get("argv", []), where):
        if properties is not None and name not in properties:
            hint = did_you_mean(name, properties) or f" For the plain text, write {{{{{name}}}}}."
            raise _bad_setting(f"{where}.argv", f"uses {{{name}}}, which is not in args.{hint}")
        rules = (properties or {}).get(name)
        if not (isinstance(rules, dict) and "default" in rules):
            schema["required"] = sorted({name, *schema.get("required", ())})
    return schema or None


def _check_schema(schema: Schema, where: str) -> None:
    try:
        Draft202012Validator.check_schema(schema)
    except SchemaError as error:
        place = path_text(error.absolute_path, where)
        raise _bad_setting(place, f"is not valid JSON Schema: {error.message}.") from error
    for key in schema:
        if key not in _KEYWORDS and not key.startswith(("$", "x-")):  # it would check nothing
            hint = did_you_mean(key, _KEYWORDS, cutoff=0.8) or " Put arguments under 'properties'."
            raise _bad_setting(f"{where}.{key}", f"is not a keyword of JSON Schema.{hint}")
    resolver = referencing.Registry().resolver_with_root(DRAFT202012.create_resource(schema))
    for target in re.findall(r'"\$(?:ref|dynamicRef)": "([^"]*)"', json.dumps(schema)):
        try:
            resolver.lookup(target)
        except Unresolvable as error:
            raise _bad_setting(where, f"has a $ref to {target!r}, which is not in it.") from error


def _check_defaults(schema: Schema, where: str) -> None:
    kept = ("properties", "$defs", "definitions")
    checker = Checker({key: value for key, value in schema.items() if key in kept})
    for fault in checker.faults(checker.with_defaults({})):
        raise _bad_setting(where, f"has a default that it refuses: {fault.message}")


def _placeholders(argv: list[str], where: str) -> list[str]:
    found = [[match[2] for match in _PLACEHOLDER.finditer(word) if match[2]] for word in argv]
    if found and found[0]:
        raise _bad_setting(f"{where}.argv", "must not let an argument choose the program.")
    return [name for names in found for name in names]


def _bad_setting(where: str, complaint: str) -> Invalid:
    return Invalid(f"{where!r} {complaint}", field=where)
