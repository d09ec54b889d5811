"""Programs that time the peers for schedules and workflows, in their own environment."""
