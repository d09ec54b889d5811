"""The `cylc` command inside a workflow's jobs."""
