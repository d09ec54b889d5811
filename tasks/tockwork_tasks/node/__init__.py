"""The Hub's nodes and their settings."""
