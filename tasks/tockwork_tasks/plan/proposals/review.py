"""A proposal as the owner is shown it, by every client alike."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple
from unicodedata import normalize

from tockwork_server.errors import NotFound
from tockwork_server.jobs import queries as job_table
from tockwork_server.parts import Parts
from tockwork_server.store.transaction import Reader
from tockwork_tasks.clockwork import changes
from tockwork_tasks.plan import queries as plan_queries
from tockwork_tasks.plan import stored, targets
from tockwork_tasks.plan.model import Plan, Step, StoredKey
from tockwork_tasks.plan.proposals.vetting import calls_of
from tockwork_tasks.plan.stored import Fields
from tockwork_tasks.plan.visible import outline, visible


class ReviewSection(NamedTuple):
    title: str
    fields: Fields

    def as_json(self) -> dict[str, str]:
        return {"title": visible(self.title), "text": "\n".join(outline(self.fields))}


@dataclass(frozen=True)
class Review:
    hub: Parts
    plan: Plan
    calls: list[tuple[Step, dict[str, Any]]]

    @classmethod
    def of(cls, hub: Parts, document: dict[str, Any]) -> "Review":
        plan = Plan.of(document)
        return cls(hub, plan, list(calls_of(hub, plan)))

    def keys(self, db: Reader) -> dict[StoredKey, bool]:
        """Each with whether it would be removed, though no call names it."""
        keys: dict[StoredKey, bool] = {}
        for step, args in self.calls:
            for key, removed in targets.targets_of(self.hub, db, step.task, args).items():
                keys[key] = removed or keys.get(key, False)
        return keys

    def digest(self, db: Reader) -> str:
        """Of all that is shown and that can change."""
        return stored.digest_of([targets.digests(db, self.keys(db)), list(self._taken_up(db))])

    def runs(self) -> Iterator[ReviewSection]:
        for step, args in self.calls:
            remarks = [
                *([f"named {step.id}"] if step.id else []),
                *([f"with the {step.role} role"] if step.role != "admin" else []),
                *(["waited for"] if step.wait else []),
                *(["the plan goes on if it fails"] if step.continue_on_error else []),
            ]
            title = ", ".join([f"Step {step.number}: {step.task}", *remarks])
            yield ReviewSection(title, _with_files_as_text(args))

    def replaces(self, db: Reader) -> Iterator[ReviewSection]:
        keys = self.keys(db)
        found = stored.load(db, keys)
        for key in filter(found.__contains__, keys):
            fields = {name: value for name, value in found[key].fields().items() if value}
            yield ReviewSection(
                f"The {key}" + ", which the file no longer names" * keys[key], fields
            )
        yield from self._taken_up(db)

    def _taken_up(self, db: Reader) -> Iterator[ReviewSection]:
        """The work that a call would take up again, and only names."""
        for step, args in self.calls:
            if step.task == "clockwork.undo" and (
                last := changes.last(db, normalize("NFC", args["name"]))
            ):
                title = f"What an undo of the {last.action} of {last.name!r} restores"
                yield ReviewSection(title, last.before or {"nothing": "that put made the schedule"})
            if isinstance(id := args.get("id"), int | float):
                with suppress(NotFound):
                    if step.task.startswith("job."):
                        job = job_table.get(db, int(id))
                        yield ReviewSection(
                            f"Job {job.id}", {"command": job.command, "args": job.args}
                        )
                    elif step.task.startswith("plan."):
                        run = plan_queries.run(db, int(id))
                        yield ReviewSection(f"Run {run.id}", plan_queries.document(db, run.id))


def _with_files_as_text(value: Any) -> Any:
    """Else a workflow's script could be sent in base64, which nobody can read."""
    if isinstance(value, list):
        return list(map(_with_files_as_text, value))
    if not isinstance(value, dict):
        return value
    shown = {key: _with_files_as_text(each) for key, each in value.items()}
    if "path" in value and isinstance(value.get("base64"), str):
        with suppress(ValueError):
            text = base64.b64decode(value["base64"]).decode(errors="backslashreplace")
            shown["base64"] = {"given": value["base64"], "decoded": text}
    return shown
