"""The bash file that runs one job of a workflow. Pure: text in, text out."""
