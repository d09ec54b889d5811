"""node.* as methods.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from collections.abc import Mapping
from typing import Any

from tockwork.results.node import Node, NodeList, NodeSettings

class Tasks:
    async def condemn(self, *, name: str, force: bool = ...) -> Node:
        """Bar a node from running workflows, until node.restore. Its workflows move to another
        node. Other jobs still run there; node.stop ends that."""

    async def forget(self, *, name: str) -> Node:
        """Give up a node that is down and will never return. Its running jobs become lost at
        once, and are retried elsewhere only if they have `transfer`."""

    async def list(self, *, limit: int = ..., cursor: str = ...) -> NodeList:
        """List the Hub's nodes."""

    async def restore(self, *, name: str, force: bool = ...) -> Node:
        """Let a node that node.condemn barred run workflows again."""

    async def settings(self, *, name: str = ..., settings: Mapping[str, Any] = ...) -> NodeSettings:
        """Show a node's settings, after changing those that are given. A change lasts through
        restarts and overrides tockwork.toml."""

    async def stop(self, *, name: str, force: bool = ...) -> Node:
        """Stop a node. Its running jobs go on, and are picked up when it is back, unless the
        stop is forced."""
