"""rpc.discover."""

from tockwork_server import openrpc
from tockwork_server.handlers import Call, Result, answers
from tockwork_server.registry import Registry


@answers("rpc.discover")
async def discover(call: Call) -> Result:
    return openrpc.document(call.hub.service(Registry))
