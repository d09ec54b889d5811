"""A seeded campaign of faults against real Hubs. docs/chaos.md has the method."""
