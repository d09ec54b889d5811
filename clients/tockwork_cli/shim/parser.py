"""Reads options as Cylc does: with optparse, which takes `--offset -P1D` and abbreviations."""

from optparse import SUPPRESS_HELP, OptionParser

_FLAGS_OF_NO_EFFECT = (
    "-q",
    "--quiet",
    "-v",
    "--verbose",
    "--debug",
    "--timestamp",
    "--no-timestamp",
)


class Parser(OptionParser):
    """Takes the options that every Cylc command has, which change only how it talks."""

    def __init__(self, command: str, arguments: str = "") -> None:
        super().__init__(prog=f"cylc {command}", usage=f"%prog [OPTIONS] {arguments}")
        self.add_option(*_FLAGS_OF_NO_EFFECT, action="store_true", help=SUPPRESS_HELP)
        self.ignore("--color", "--colour", "--comms-timeout")

    def ignore(self, *names: str) -> None:
        """Options that take a value."""
        self.add_option(*names, help=SUPPRESS_HELP)
