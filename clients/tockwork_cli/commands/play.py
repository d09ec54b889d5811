"""tockwork play, which is short for tockwork workflow play, as in Cylc."""

from tockwork_cli.workflow import steering

command = steering.play
