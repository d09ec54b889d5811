"""When a schedule fires: cron, `every` and one-off rules. The clock is always passed in."""

from tockwork_tasks.clockwork.rules.parse import ambiguity_of, parse_rule, zone_for
from tockwork_tasks.clockwork.rules.rule import Rule
from tockwork_tasks.clockwork.rules.times import parse_time
from tockwork_tasks.clockwork.rules.zones import parse_zone

__all__ = ["Rule", "ambiguity_of", "parse_rule", "parse_time", "parse_zone", "zone_for"]
