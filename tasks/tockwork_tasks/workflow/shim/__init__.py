"""The `cylc` and `isodatetime` commands that a job finds on its PATH."""
