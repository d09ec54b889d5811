"""What a type checker knows of the clients' namespaces.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from __future__ import annotations

import typing

if typing.TYPE_CHECKING:
    import tockwork.stubs.audit
    import tockwork.stubs.audit_async
    import tockwork.stubs.broadcast
    import tockwork.stubs.broadcast_async
    import tockwork.stubs.clockwork
    import tockwork.stubs.clockwork_async
    import tockwork.stubs.inbox
    import tockwork.stubs.inbox_async
    import tockwork.stubs.job
    import tockwork.stubs.job_async
    import tockwork.stubs.node
    import tockwork.stubs.node_async
    import tockwork.stubs.notifier
    import tockwork.stubs.notifier_async
    import tockwork.stubs.plan
    import tockwork.stubs.plan_async
    import tockwork.stubs.queue
    import tockwork.stubs.queue_async
    import tockwork.stubs.rpc
    import tockwork.stubs.rpc_async
    import tockwork.stubs.token
    import tockwork.stubs.token_async
    import tockwork.stubs.workflow
    import tockwork.stubs.workflow_async


class Namespaces:
    audit: tockwork.stubs.audit.Tasks
    broadcast: tockwork.stubs.broadcast.Tasks
    clockwork: tockwork.stubs.clockwork.Tasks
    inbox: tockwork.stubs.inbox.Tasks
    job: tockwork.stubs.job.Tasks
    node: tockwork.stubs.node.Tasks
    notifier: tockwork.stubs.notifier.Tasks
    plan: tockwork.stubs.plan.Tasks
    queue: tockwork.stubs.queue.Tasks
    rpc: tockwork.stubs.rpc.Tasks
    token: tockwork.stubs.token.Tasks
    workflow: tockwork.stubs.workflow.Tasks


class AsyncNamespaces:
    audit: tockwork.stubs.audit_async.Tasks
    broadcast: tockwork.stubs.broadcast_async.Tasks
    clockwork: tockwork.stubs.clockwork_async.Tasks
    inbox: tockwork.stubs.inbox_async.Tasks
    job: tockwork.stubs.job_async.Tasks
    node: tockwork.stubs.node_async.Tasks
    notifier: tockwork.stubs.notifier_async.Tasks
    plan: tockwork.stubs.plan_async.Tasks
    queue: tockwork.stubs.queue_async.Tasks
    rpc: tockwork.stubs.rpc_async.Tasks
    token: tockwork.stubs.token_async.Tasks
    workflow: tockwork.stubs.workflow_async.Tasks
