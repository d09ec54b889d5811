"""Running the jobs that this node has claimed."""
