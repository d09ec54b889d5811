"""The job table: submitting, claiming, running and ending jobs."""
