"""The bash file that runs one job of a workflow."""
