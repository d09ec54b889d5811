"""cylc config"""

import os
from collections.abc import Callable
from functools import partial
from optparse import Values
from pathlib import Path

from tockwork import errors
from tockwork.location import base_folder
from tockwork_cli.output import tell
from tockwork_cli.shim.calls import call, workflow_alone
from tockwork_cli.shim.parser import Parser
from tockwork_cli.workflow.config import as_text, is_path
from tockwork_cli.workflow.source import read_source
from tockwork_server.errors import NotFound
from tockwork_tasks.workflow.definition.config import Config, default_of, of_tree, path_of, resolved
from tockwork_tasks.workflow.reader.flow_settings import FLOW
from tockwork_tasks.workflow.reader.site_settings import SITE
from tockwork_tasks.workflow.reader.template_context import site_in


def config(argv: list[str]) -> None:
    parser = Parser("config", "[WORKFLOW | PATH]")
    parser.add_option("-i", "--item", action="append", help="Such as [runtime][bake]script.")
    parser.add_option("-d", "--defaults", action="store_true", help="For an item that is not set.")
    parser.add_option("-n", "--null-value", metavar="TEXT", help="Stands for an empty item.")
    parser.add_option("-o", "--one-line", action="store_true")
    parser.add_option("-s", "--set", action="append", default=[], metavar="NAME=VALUE")
    parser.add_option("--set-file", action="append", default=[], metavar="FILE")
    parser.add_option("--icp", "--initial-cycle-point", metavar="POINT", help="For a missing one.")
    options, args = parser.parse_args(argv)
    look_up, texts = _reader(args, options), []
    for item in options.item or [""]:
        try:
            value = look_up(item)
        except (NotFound, errors.NotFound) as error:
            default = default_of(FLOW if args else SITE, item)
            if not options.defaults or error.field != "item" or default is None:
                raise
            value = default
        empty = options.null_value or ("None" if options.one_line else "")
        texts.append(as_text(value, len(path_of(item))) or empty)
    tell((" " if options.one_line else "\n").join(texts))


def _reader(args: list[str], options: Values) -> Callable[[str], Config]:
    """With no workflow it reads global.cylc."""
    if not args:
        return partial(of_tree, site_in(base_folder(), os.environ).tree)
    if is_path(args[0]):
        source = read_source(Path(args[0]), options.set, options.set_file)
        return partial(resolved, source.starting(options.icp).load())
    if options.set or options.set_file or options.icp:
        raise errors.Invalid(
            "A workflow on the Hub is rendered already. Give a path, such as ./NAME."
        )
    name = workflow_alone(args)
    return lambda item: call("config", name, item=item or None)["value"]
