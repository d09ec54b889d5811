"""The page's static files."""

from pathlib import Path

FILES = Path(__file__).parent / "page"
