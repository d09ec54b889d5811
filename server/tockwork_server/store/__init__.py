"""The database: one writer that commits in groups, readers, signals and migrations."""
