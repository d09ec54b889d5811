"""tockwork pause, which is short for tockwork workflow pause, as in Cylc."""

from tockwork_cli.workflow import steering

command = steering.pause
