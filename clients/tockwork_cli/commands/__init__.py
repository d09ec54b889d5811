"""The commands. Each file is one, by its name, and defines `command`."""
