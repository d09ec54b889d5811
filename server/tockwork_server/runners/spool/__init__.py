"""Jobs that are handed over in a folder on a host: to Slurm, or to the background there."""
