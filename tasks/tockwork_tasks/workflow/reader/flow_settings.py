"""Every setting of Cylc 8.7's flow.cylc. One with no default here may have one in global.cylc."""

import re

from tockwork_tasks.workflow.reader import values
from tockwork_tasks.workflow.reader.specs import ANY, SettingSpec, Table

TEXT = SettingSpec(values.text)
TEXTS = SettingSpec(values.texts)
NAMES = SettingSpec(values.names)
BOOLEAN = SettingSpec(values.boolean)
INTEGER = SettingSpec(values.integer)
DURATION = SettingSpec(values.duration)
DURATIONS = SettingSpec(values.durations)
ON = SettingSpec(values.boolean, True)
OFF = SettingSpec(values.boolean, False)

# Its name must be one that a shell can export.
VARIABLE = SettingSpec(values.text)
VARIABLE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
# Its value is a tuple of Line: every line of every string that was given for the recurrence.
GRAPH = SettingSpec(values.text)

NO_PLUGINS = "tockwork needs no main loop plugins."
OWN_COPYING = "Files and logs travel through the ssh connection, with no rsync."
_ALL_FILES = "All of a workflow's files are installed."
_USE_PLATFORM = "Name a `platform` of global.cylc."
_USE_XTRIGGER = "Use a `workflow_state` xtrigger."
_SUICIDE = "A suicide trigger removes its task, and does not expire it."

TIMEOUTS = ("workflow timeout", "stall timeout", "inactivity timeout")
_HANDLED = ("startup", "shutdown", "abort", "stall", *TIMEOUTS)
WORKFLOW_EVENTS = (*_HANDLED, "restart timeout")
OLD_EVENT_NAMES = {
    "timeout": "stall timeout",
    "stalled": "stall",
    "aborted": "abort",
    "inactivity": "inactivity timeout",
}
EVENT_NAMES = SettingSpec(values.texts, choices=WORKFLOW_EVENTS)

EVENTS: Table = {
    "handlers": TEXTS,
    "handler events": EVENT_NAMES,
    "mail events": EVENT_NAMES,
    **{f"{event} handlers": TEXTS for event in _HANDLED},
    **dict.fromkeys((*TIMEOUTS, "restart timeout"), DURATION),
    **{f"abort on {timeout}": BOOLEAN for timeout in TIMEOUTS},
}

TASK_EVENT_NAMES = (
    *("submitted", "submission failed", "submission retry", "submission timeout"),
    *("started", "succeeded", "failed", "retry", "execution timeout"),
    *("expired", "late", "warning", "critical", "custom"),
)

TASK_EVENTS: Table = {
    "handlers": TEXTS,
    "handler events": TEXTS,
    "handler retry delays": DURATIONS,
    "mail events": TEXTS,
    "execution timeout": DURATION,
    "submission timeout": DURATION,
}

_META: Table = {"title": TEXT, "description": TEXT, "URL": TEXT, ANY: TEXT}

RUNTIME: Table = {
    "inherit": TEXTS,
    "completion": TEXT,
    "platform": TEXT,
    "init-script": TEXT,
    "env-script": TEXT,
    "pre-script": TEXT,
    "script": TEXT,
    "post-script": TEXT,
    "err-script": TEXT,
    "exit-script": TEXT,
    "work sub-directory": TEXT,
    "execution polling intervals": DURATIONS,
    "execution retry delays": DURATIONS,
    "execution time limit": DURATION,
    "submission polling intervals": DURATIONS,
    "submission retry delays": DURATIONS,
    "run mode": SettingSpec(values.text, "live", ("live", "skip")),
    "meta": _META,
    "skip": {"outputs": TEXTS, "disable task event handlers": ON},
    "simulation": {
        "default run length": SettingSpec(values.duration, 10.0),
        "speedup factor": SettingSpec(values.number),
        "time limit buffer": DURATION.warns("A simulated task has no time limit."),
        "fail cycle points": TEXTS,
        "fail try 1 only": ON,
        "disable task event handlers": ON,
    },
    "environment filter": {"include": TEXTS, "exclude": TEXTS},
    "job": {
        "batch system": TEXT,
        "batch submit command template": TEXT.blocks(_USE_PLATFORM),
    },
    "remote": {
        "host": TEXT,
        "owner": TEXT.blocks("Jobs run as the user who runs the Hub."),
        "retrieve job logs": BOOLEAN,
        "retrieve job logs max size": TEXT.warns(OWN_COPYING),
        "retrieve job logs retry delays": DURATIONS.warns(OWN_COPYING),
    },
    "events": {
        **TASK_EVENTS,
        **{f"{event} handlers": TEXTS for event in TASK_EVENT_NAMES},
        "late offset": DURATION,
    },
    "mail": {"from": TEXT, "to": TEXT},
    "workflow state polling": {
        "interval": DURATION.blocks(_USE_XTRIGGER),
        "max-polls": INTEGER.blocks(_USE_XTRIGGER),
        "message": TEXT.blocks(_USE_XTRIGGER),
        "alt-cylc-run-dir": TEXT.blocks(_USE_XTRIGGER),
        "verbose mode": BOOLEAN.blocks(_USE_XTRIGGER),
    },
    "environment": {ANY: VARIABLE},
    "directives": {ANY: TEXT},
    "outputs": {ANY: TEXT},
}

_CYCLING_MODES = (
    *("gregorian", "integer"),
    *("360day", "365day", "366day", "360_day", "365_day", "366_day"),
)

FLOW: Table = {
    "meta": _META,
    "scheduler": {
        "UTC mode": BOOLEAN,
        "allow implicit tasks": OFF,
        "install": TEXTS.warns(_ALL_FILES),
        "cycle point format": TEXT,
        "cycle point num expanded year digits": SettingSpec(values.integer, 0),
        "cycle point time zone": TEXT,
        "experimental": {
            "all": OFF.blocks(_SUICIDE, False),
            "expire triggers": OFF.blocks(_SUICIDE, False),
        },
        "main loop": {ANY: {"interval": DURATION.warns(NO_PLUGINS)}},
        "events": {
            **EVENTS,
            "expected task failures": TEXTS.warns("Only Cylc's own reference tests read it."),
        },
        "mail": {
            "footer": TEXT,
            "to": TEXT,
            "from": TEXT,
            "task event batch interval": DURATION,
        },
    },
    "task parameters": {ANY: SettingSpec(values.parameter_values), "templates": {ANY: TEXT}},
    "scheduling": {
        "initial cycle point": TEXT,
        "final cycle point": TEXT,
        "initial cycle point constraints": TEXTS,
        "final cycle point constraints": TEXTS,
        "hold after cycle point": TEXT,
        "stop after cycle point": TEXT,
        "cycling mode": SettingSpec(values.text, "gregorian", _CYCLING_MODES),
        "runahead limit": SettingSpec(values.text, "P4"),
        "sequential xtriggers": OFF,
        "queues": {
            "default": {"limit": SettingSpec(values.integer, 100), "members": NAMES},
            ANY: {"limit": SettingSpec(values.integer, 0), "members": NAMES},
        },
        "special tasks": {
            "clock-trigger": TEXTS,
            "external-trigger": TEXTS,
            "clock-expire": TEXTS,
            "sequential": TEXTS,
        },
        "xtriggers": {ANY: TEXT},
        "graph": {ANY: GRAPH},
    },
    "runtime": {ANY: RUNTIME},
}
