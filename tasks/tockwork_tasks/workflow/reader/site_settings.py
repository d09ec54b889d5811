"""Every setting of Cylc 8.7's global.cylc, which holds a site's defaults, hosts and platforms."""

from tockwork_tasks.workflow.hosts.ranking import ranking_of
from tockwork_tasks.workflow.reader import values
from tockwork_tasks.workflow.reader.flow_settings import (
    BOOLEAN,
    DURATION,
    DURATIONS,
    EVENTS,
    INTEGER,
    NAMES,
    NO_PLUGINS,
    OFF,
    ON,
    OWN_COPYING,
    TASK_EVENTS,
    TEXT,
    TEXTS,
)
from tockwork_tasks.workflow.reader.specs import ANY, SettingSpec, Table
from tockwork_tasks.workflow.reader.variables import literal

_POLLED = "The Hub reads a job's messages from a file, so no job needs to call back."
_ONE_HUB = "All workflows share the Hub's one address."
_NODES = "Nodes are known by their names, and by their leases in the database."
_ONE_LOG = "A workflow's events are kept in the database."
_PUT = "`workflow put` takes any folder."
_ONE_ROOT = "A run's folder stays whole, in the base folder or under `[localhost]run`."
_LOGS = "The Hub reads a job's log from its file."
_NO_PROFILE = "Jobs are not profiled."
_NODE_ENVIRONMENT = "A job starts from the environment of its node or host."
_OWN_COMMAND = "Jobs start in the background or through plain `sbatch`."
RUNNERS = ("background", "slurm")  # each is the `setting` of one of the Hub's systems
_TWO_RUNNERS = (
    "It is `background` or `slurm`. Any other blocks the play of a workflow that uses it."
)

_SELECTION: Table = {"method": SettingSpec(values.text, "random", ("random", "definition order"))}

_PLATFORM: Table = {
    "meta": {ANY: TEXT},
    "hosts": TEXTS,
    "job runner": SettingSpec(values.text, "background").warns(_TWO_RUNNERS, *RUNNERS),
    "directives": {ANY: TEXT},
    "selection": _SELECTION,
    "global init-script": TEXT,
    "submission retry delays": DURATIONS,
    "job runner command template": TEXT.warns(_OWN_COMMAND),
    "job name length maximum": INTEGER.warns(_OWN_COMMAND),
    "max batch submit size": SettingSpec(values.integer, 100).warns(_OWN_COMMAND),
    "communication method": SettingSpec(values.text, "zmq", ("zmq", "poll", "ssh")).warns(
        _POLLED, "poll"
    ),
    "ssh command": SettingSpec(values.text, "ssh -oBatchMode=yes -oConnectTimeout=10"),
    "ssh forward environment variables": TEXTS.warns(_NODE_ENVIRONMENT),
    "use login shell": ON,
    "cylc path": TEXT.warns("A job finds tockwork's own `cylc` on its PATH."),
    "submission polling intervals": DURATIONS,
    "execution polling intervals": DURATIONS,
    "execution time limit polling intervals": SettingSpec(
        values.durations, (60.0, 120.0, 420.0)
    ).warns("The Hub itself ends a job at its time limit."),
    "install target": TEXT,
    "rsync command": SettingSpec(values.text, "rsync").warns(OWN_COPYING),
    "retrieve job logs": BOOLEAN,
    "retrieve job logs command": SettingSpec(values.text, "rsync -a").warns(OWN_COPYING),
    "retrieve job logs max size": TEXT.warns(OWN_COPYING),
    "retrieve job logs retry delays": DURATIONS.warns(OWN_COPYING),
    "retrieve job log expected files": TEXTS.warns(OWN_COPYING),
    "tail command template": TEXT.warns(_LOGS),
    "err tailer": TEXT.warns(_LOGS),
    "out tailer": TEXT.warns(_LOGS),
    "err viewer": TEXT.warns(_LOGS),
    "out viewer": TEXT.warns(_LOGS),
    "copyable environment variables": TEXTS.warns(_NODE_ENVIRONMENT),
    "clean job submission environment": OFF.warns(_NODE_ENVIRONMENT, False),
    "job submission environment pass-through": TEXTS.warns(_NODE_ENVIRONMENT),
    "job submission executable paths": TEXTS.warns(_NODE_ENVIRONMENT),
    "profiler": {
        "activate": OFF.warns(_NO_PROFILE, False),
        "cgroups path": SettingSpec(values.text, "/sys/fs/cgroup").warns(_NO_PROFILE),
        "polling interval": SettingSpec(values.duration, 10.0).warns(_NO_PROFILE),
    },
}

_LINKED_FOLDERS = ("run", "share", "share/cycle", "log", "log/job", "work")

_LINKS: Table = dict.fromkeys(_LINKED_FOLDERS, TEXT.warns(_ONE_ROOT))


def _ranking(written: str) -> str:
    ranking_of(text := values.text(written))
    return text


SITE: Table = {
    "hub": {"url": TEXT.warns(_ONE_HUB)},
    "scheduler": {
        "UTC mode": OFF,
        "process pool size": SettingSpec(values.integer, 4),
        "process pool timeout": SettingSpec(values.duration, 600.0),
        "auto restart delay": DURATION.warns("A condemned node's workflows move at once."),
        "run hosts": {
            "available": NAMES,
            "condemned": NAMES,
            "ranking": SettingSpec(_ranking),
            "ports": SettingSpec(values.text, "43001 .. 43101").warns(_ONE_HUB),
            "process check timeout": SettingSpec(values.duration, 10.0).warns(_NODES),
        },
        "host self-identification": {
            "method": SettingSpec(values.text, "name", ("name", "address", "hardwired")).warns(
                _NODES
            ),
            "target": TEXT.warns(_NODES),
            "host": TEXT.warns(_NODES),
        },
        "events": {
            **EVENTS,
            "abort on workflow timeout": OFF,
            "abort on inactivity timeout": OFF,
            "stall timeout": SettingSpec(values.duration, 3600.0),
            "abort on stall timeout": ON,
            "restart timeout": SettingSpec(values.duration, 300.0),
        },
        "mail": {
            "from": TEXT,
            "to": TEXT,
            "smtp": TEXT,
            "footer": TEXT,
            "task event batch interval": SettingSpec(values.duration, 300.0),
        },
        "main loop": {
            "plugins": TEXTS.warns(NO_PLUGINS),
            ANY: {"interval": SettingSpec(values.duration, 600.0).warns(NO_PLUGINS)},
        },
        "logging": {
            "rolling archive length": SettingSpec(values.integer, 15).warns(_ONE_LOG),
            "maximum size in bytes": SettingSpec(values.integer, 1_000_000).warns(_ONE_LOG),
        },
    },
    "install": {
        "max depth": SettingSpec(values.integer, 4).warns(_PUT),
        "source dirs": SettingSpec(values.texts, ("~/cylc-src",)).warns(_PUT),
        "symlink dirs": {"localhost": {**_LINKS, "run": TEXT}, ANY: _LINKS},
    },
    "template variables": {ANY: SettingSpec(literal)},
    "platforms": {ANY: _PLATFORM},
    "platform groups": {ANY: {"meta": {ANY: TEXT}, "platforms": TEXTS, "selection": _SELECTION}},
    "task events": TASK_EVENTS,
}
