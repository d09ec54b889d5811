"""From a workflow's files to a checked tree of settings: bundle, render, parse, check."""
