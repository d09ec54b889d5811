"""Reads options as Cylc does: with optparse, which takes `--offset -P1D` and abbreviations."""

from optparse import SUPPRESS_HELP, Option, OptionParser

from tockwork.errors import Invalid
from tockwork_cli.shim import no_effect
from tockwork_server.errors import quoted

ONLY_FLOW = ("1", "all")  # the names of a run's one flow


class Parser(OptionParser):
    def __init__(self, command: str, arguments: str = "") -> None:
        super().__init__(prog=f"cylc {command}", usage=f"%prog [OPTIONS] {arguments}")
        self.add_option(*no_effect.FLAGS, action="store_true", help=SUPPRESS_HELP)
        self.ignore(*no_effect.WITH_A_VALUE)

    def ignore(self, *names: str) -> None:
        """Options that take a value."""
        self.add_option(*names, help=SUPPRESS_HELP)

    def add_flows(self, *taken: str, help: str = SUPPRESS_HELP) -> None:
        """Cylc's options for flows. `--wait`, and any `--flow` but those given, are refused."""

        def check(_: Option, name: str, flow: str | None, parser: OptionParser) -> None:
            if flow not in taken:
                what = quoted(name if flow is None else f"{name}={flow}")
                raise Invalid(f"{what} needs several flows, and a run has one. Leave it out.")
            setattr(parser.values, "flow", flow)  # noqa: B010

        self.add_option("--flow", type="string", action="callback", callback=check, help=help)
        self.add_option("--wait", action="callback", callback=check, help=SUPPRESS_HELP)
        self.ignore("--meta")
