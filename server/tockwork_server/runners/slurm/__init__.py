"""Running a program as a Slurm job."""
