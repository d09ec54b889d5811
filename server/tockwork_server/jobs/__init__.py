"""The job table: enqueueing, claiming and ending jobs."""
