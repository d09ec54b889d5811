"""rpc.* as methods.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from typing import Any

class Tasks:
    async def discover(self) -> dict[str, Any]:
        """Describe every task, as an OpenRPC document."""
