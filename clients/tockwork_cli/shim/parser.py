"""Reads options as Cylc does: with optparse, which takes `--offset -P1D` and abbreviations."""

from optparse import SUPPRESS_HELP, OptionParser

from tockwork_cli.shim import no_effect


class Parser(OptionParser):
    def __init__(self, command: str, arguments: str = "") -> None:
        super().__init__(prog=f"cylc {command}", usage=f"%prog [OPTIONS] {arguments}")
        self.add_option(*no_effect.FLAGS, action="store_true", help=SUPPRESS_HELP)
        self.ignore(*no_effect.WITH_A_VALUE)

    def ignore(self, *names: str) -> None:
        """Options that take a value."""
        self.add_option(*names, help=SUPPRESS_HELP)
