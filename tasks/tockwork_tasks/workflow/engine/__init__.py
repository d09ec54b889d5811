"""What a run does next. Everything here happens inside a transaction."""
