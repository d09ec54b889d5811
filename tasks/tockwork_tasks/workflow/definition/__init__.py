"""From a checked tree of settings to a validated `Definition`. Pure code, with no I/O."""
