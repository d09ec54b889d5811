"""The ways in which a job's attempt is run."""
