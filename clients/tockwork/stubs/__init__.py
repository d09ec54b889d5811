"""What a type checker knows of the clients' namespaces.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from __future__ import annotations

import typing

if typing.TYPE_CHECKING:
    import tockwork.stubs.clockwork
    import tockwork.stubs.clockwork_async
    import tockwork.stubs.job
    import tockwork.stubs.job_async
    import tockwork.stubs.node
    import tockwork.stubs.node_async
    import tockwork.stubs.queue
    import tockwork.stubs.queue_async
    import tockwork.stubs.rpc
    import tockwork.stubs.rpc_async


class Namespaces:
    clockwork: tockwork.stubs.clockwork.Tasks
    job: tockwork.stubs.job.Tasks
    node: tockwork.stubs.node.Tasks
    queue: tockwork.stubs.queue.Tasks
    rpc: tockwork.stubs.rpc.Tasks


class AsyncNamespaces:
    clockwork: tockwork.stubs.clockwork_async.Tasks
    job: tockwork.stubs.job_async.Tasks
    node: tockwork.stubs.node_async.Tasks
    queue: tockwork.stubs.queue_async.Tasks
    rpc: tockwork.stubs.rpc_async.Tasks
