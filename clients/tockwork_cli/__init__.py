"""The tockwork command."""
