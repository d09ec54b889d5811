"""Which node runs a workflow, and its move to another."""
