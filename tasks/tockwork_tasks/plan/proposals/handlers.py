"""plan.propose, proposals, review, approve and reject."""

import asyncio
from contextlib import suppress

from tockwork_server import events
from tockwork_server.errors import Conflict, Forbidden, NotFound
from tockwork_server.handlers import Call, Result, reads, writes
from tockwork_server.notices import inbox
from tockwork_server.roles import CHAT_MARK, Caller
from tockwork_server.store.transaction import Reader, Tx
from tockwork_server.times import iso
from tockwork_tasks.audit.queries import APPROVED_BY
from tockwork_tasks.plan import runs, stored, targets
from tockwork_tasks.plan.dry_run import dry_run_of
from tockwork_tasks.plan.model import full_form, refuse
from tockwork_tasks.plan.proposals import queries, vetting
from tockwork_tasks.plan.proposals.review import Review
from tockwork_tasks.plan.rows import NewProposal, Proposal
from tockwork_tasks.plan.visible import visible

LIFETIME = 7 * 86400
MOST_PENDING = 50
WAIT_FOR_THE_RUN = 5  # seconds, in which most end


def _vet_proposal(call: Call) -> None:
    vetting.vet(call.hub, call.caller, full_form(call.args["plan"]))


async def _read_proposal(call: Call) -> Review:
    return await asyncio.to_thread(Review.of, call.hub, full_form(call.args["plan"]))


@writes("plan.propose", vet=_vet_proposal, prepare=_read_proposal)
def propose(tx: Tx, call: Call) -> Result:
    document, reason = full_form(call.args["plan"]), call.args["reason"]
    proposer = call.caller.name + (CHAT_MARK if call.caller.in_chat else "")
    request, pending = stored.digest_of([proposer, reason, document]), queries.pending(tx)
    if same := next((each for each in pending if each.request == request), None):
        return _summary(same) | {"changed": False}
    if len(pending) >= MOST_PENDING:
        raise Conflict(
            f"{MOST_PENDING} proposals wait already. Ask the owner to go through them with: "
            "tockwork approve",
            code="too_many_proposals",
        )
    digest = call.prepared.digest(tx)
    id = queries.add(
        tx, NewProposal(proposer, reason, request, document, digest, tx.now, tx.now + LIFETIME)
    )
    message = (
        f"To see what would run, and to decide: tockwork approve {id}\n"
        f"Asked for by {visible(proposer)}, whose reason is: {visible(reason)}"
    )
    notice = call.hub.inbox.post(tx, inbox.Notice("plan.proposed", f"proposal {id}", message))
    queries.change(tx, id, notice=notice)
    events.emit(tx, "proposal.changed", id=id, state="pending")
    return _summary(queries.get(tx, id)) | {"changed": True}


@reads("plan.proposals")
def list_proposals(db: Reader, call: Call) -> Result:
    return queries.listing(db, call.args, _summary)


@reads("plan.review")
def review(db: Reader, call: Call) -> Result:
    row = queries.get(db, call.args["id"])
    found = Review.of(call.hub, queries.document(db, row.id))
    return _summary(row) | {
        "atomic": found.plan.atomic,
        "runs": [each.as_json() for each in found.runs()],
        "replaces": [each.as_json() for each in found.replaces(db)],
        "digest": found.digest(db),
    }


def _require_a_person(call: Call) -> None:
    if call.caller.in_chat or call.caller.via_job:
        raise Forbidden(
            "Only a person decides on a proposal, and never a job or a chat. "
            f"Ask the owner to run: tockwork approve {call.args['id']}",
            code="needs_a_person",
        )


async def _prepare_approval(call: Call) -> tuple[Review, runs.Launch]:
    """The plan is tried with the owner's rights only once the approval is known to hold."""

    def read(db: Reader) -> tuple[Review, runs.Launch]:
        row = _pending(db, call.args["id"])
        document = queries.document(db, row.id)
        _require_as_shown(db, row, found := Review.of(call.hub, document), call)
        both = Caller(f"{row.proposer}{APPROVED_BY}{call.caller.name}", call.caller.role)
        return found, runs.Launch(None, document, both)

    found, launch = await call.hub.store.read(read)
    refuse((await dry_run_of(call.hub, launch.rights, launch.document, {})).faults)
    return found, launch


async def _show_outcome(call: Call, approved: Result) -> Result:
    await runs.ended(call.hub, approved["run"], WAIT_FOR_THE_RUN)
    return _summary(await call.hub.store.read(lambda db: queries.get(db, approved["id"])))


@writes("plan.approve", vet=_require_a_person, prepare=_prepare_approval, finish=_show_outcome)
def approve(tx: Tx, call: Call) -> Result:
    found, launch = call.prepared
    row = _pending(tx, call.args["id"])
    _require_as_shown(tx, row, found, call)
    launch.expected = targets.digests(tx, found.keys(tx))
    run = runs.start(call.hub, tx, launch, call.caller, None)
    return _decide(tx, row, call.caller, "approved", run)


@writes("plan.reject", vet=_require_a_person)
def reject(tx: Tx, call: Call) -> Result:
    return _decide(tx, _pending(tx, call.args["id"]), call.caller, "rejected", None)


def _pending(db: Reader, id: int) -> Proposal:
    row = queries.get(db, id)
    if row.state != "pending":
        how = "has expired" if row.state == "expired" else f"was {row.state} by {row.decided_by}"
        raise Conflict(f"Proposal {id} {how}.", field="id", code=f"proposal_{row.state}")
    return row


def _require_as_shown(db: Reader, row: Proposal, found: Review, call: Call) -> None:
    if found.digest(db) != call.args.get("digest", row.digest):
        since = "shown" if "digest" in call.args else "proposed"
        raise Conflict(
            f"What proposal {row.id} would replace has changed since it was {since}. "
            f"Look at it again, and answer the question: tockwork approve {row.id}",
            code="changed_since_review",
        )


def _decide(tx: Tx, row: Proposal, by: Caller, decision: str, run: int | None) -> Result:
    queries.change(tx, row.id, decision=decision, decided=tx.now, decided_by=by.name, run=run)
    with suppress(NotFound):  # past the retention period
        inbox.acknowledge(tx, [row.notice])
    events.emit(tx, "proposal.changed", id=row.id, state=decision)
    return _summary(queries.get(tx, row.id))


def _summary(row: Proposal) -> Result:
    plain = ("id", "state", "decided_by", "run", "run_state", "run_error")
    return {
        **{key: getattr(row, key) for key in plain},
        **{key: visible(getattr(row, key)) for key in ("proposer", "reason")},
        **{key: iso(getattr(row, key)) for key in ("created", "expires", "decided")},
    }
