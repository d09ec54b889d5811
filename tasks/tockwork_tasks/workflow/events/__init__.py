"""What a run does about its events: handlers, mail and timeouts."""
