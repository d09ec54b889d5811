"""One program for each job queue, which all do the same work through `driver`."""
