"""The `cylc` command, for a workflow's jobs and for any shell."""
