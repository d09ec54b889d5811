"""audit.* as methods.

Generated from the schemas by scripts/generate.py. Do not edit.
"""

from tockwork.results.audit import AuditList

class Tasks:
    def list(
        self,
        *,
        caller: str = ...,
        task: str = ...,
        subject: str = ...,
        limit: int = ...,
        cursor: str = ...,
    ) -> AuditList:
        """List who changed what, newest first: each call that changed something, with its
        arguments."""
