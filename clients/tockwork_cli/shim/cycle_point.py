"""cylc cycle-point"""

import os

from tockwork_cli.shim.parser import Parser
from tockwork_tasks.workflow.cycling import arithmetic

_UNITS = ("years", "months", "days", "hours")


def cycle_point(argv: list[str]) -> None:
    parser = _parser()
    options, args = parser.parse_args(argv)
    point = args[0] if args else os.environ.get("CYLC_TASK_CYCLE_POINT")
    if point is None or len(args) > 1:
        parser.error("Give one point, or set CYLC_TASK_CYCLE_POINT.")
    templates = options.printed
    if options.template:
        templates.append(os.environ.get(options.template, options.template))
    if len(templates) > 1:
        parser.error("Give only one of --template and the --print options.")
    mode = os.environ.get("CYLC_CYCLING_MODE", "gregorian")
    calendar = "gregorian" if mode == "integer" else mode
    if options.equal is not None:
        raise SystemExit(0 if arithmetic.same_point(point, options.equal, calendar) else 1)
    result = arithmetic.cycle_point(
        point,
        offset=options.offset,
        template=templates[0] if templates else None,
        calendar=calendar,
        expanded_year_digits=options.num_expanded_year_digits,
        **{unit: getattr(options, unit) for unit in _UNITS},
    )
    print(result)


def _parser() -> Parser:
    parser = Parser("cycle-point", "[POINT]")
    parser.add_option("--offset", metavar="DURATION")
    for unit in _UNITS:
        parser.add_option(f"--offset-{unit}", dest=unit, type="int", default=0)
    parser.add_option("--equal", metavar="POINT")
    parser.add_option("--template", help="A format, or the name of a variable that holds one.")
    for unit, template in arithmetic.PRINT_TEMPLATES.items():
        parser.add_option(
            f"--print-{unit}", dest="printed", action="append_const", const=template, default=[]
        )
    digits = arithmetic.EXPANDED_YEAR_DIGITS
    parser.add_option("--num-expanded-year-digits", type="int", default=digits)
    parser.ignore("--time-zone")  # It has no effect in Cylc either.
    return parser
