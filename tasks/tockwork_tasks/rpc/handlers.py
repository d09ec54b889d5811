"""rpc.discover."""

from tockwork_server import openrpc
from tockwork_server.handlers import Call, Result, answers


@answers("rpc.discover")
async def discover(call: Call) -> Result:
    return openrpc.document(call.hub.registry)
