"""The Cylc 7 spellings that Cylc 8.7 still reads: each is moved to today's name, or dropped."""

from tockwork_tasks.workflow.reader import values
from tockwork_tasks.workflow.reader.flow_settings import OLD_EVENT_NAMES, TASK_EVENT_NAMES
from tockwork_tasks.workflow.reader.tree import Line, Place, Section, Setting, SettingPath, spelled

# Old paths, in the order of their moves. One that moves to None is obsolete in Cylc too.
Moves = dict[SettingPath, SettingPath | None]

_POLLING = "workflow state polling"
_JOB_SETTINGS = (
    *("execution polling intervals", "execution retry delays", "execution time limit"),
    *("submission polling intervals", "submission retry delays"),
)
_RUNTIME_MOVES: Moves = {
    **{("job", name): (name,) for name in _JOB_SETTINGS},
    **{
        ("events", f"{event} handler"): ("events", f"{event} handlers")
        for event in TASK_EVENT_NAMES
    },
    ("events", "mail to"): ("mail", "to"),
    ("events", "mail from"): ("mail", "from"),
    ("suite state polling", "template"): None,
    ("suite state polling",): (_POLLING,),
    (_POLLING, "run-dir"): (_POLLING, "alt-cylc-run-dir"),
    (_POLLING, "host"): None,
    (_POLLING, "user"): None,
    ("events", "mail smtp"): None,
    ("events", "mail retry delays"): None,
    ("events", "reset timer"): None,
    ("extra log files",): None,
    ("job", "shell"): None,
    ("remote", "suite definition directory"): None,
}
_RUNTIME_HEADS = {old[0] for old in _RUNTIME_MOVES}

_RENAMED_IN_EVENTS = {
    **{f"{old} handler": f"{new} handlers" for old, new in OLD_EVENT_NAMES.items()},
    "startup handler": "startup handlers",
    "shutdown handler": "shutdown handlers",
    "timeout": "stall timeout",
    "inactivity": "inactivity timeout",
    "abort on timeout": "abort on stall timeout",
    "abort on inactivity": "abort on inactivity timeout",
}
_OBSOLETE_IN_EVENTS = (
    *("reset timer", "reset inactivity timer", "mail smtp", "abort on stalled"),
    *(
        f"abort if {event} handler fails"
        for event in ("startup", "shutdown", "timeout", "inactivity", "stalled")
    ),
)
_OBSOLETE_IN_CYLC = (
    *("force run mode", "required run mode", "include at start-up", "exclude at start-up"),
    *("log resolved dependencies", "health check interval", "abort if any task fails"),
    *("disable automatic shutdown", "authentication", "environment", "reference test"),
    "simulation",
)
_FLOW_MOVES: Moves = {
    **{("cylc", name): None for name in _OBSOLETE_IN_CYLC},
    **{("cylc", "events", name): None for name in _OBSOLETE_IN_EVENTS},
    **{
        ("cylc", "events", old): ("scheduler", "events", new)
        for old, new in _RENAMED_IN_EVENTS.items()
    },
    **{
        ("cylc", "events", f"mail {name}"): ("scheduler", "mail", name)
        for name in ("to", "from", "footer")
    },
    ("cylc", "task event mail interval"): ("scheduler", "mail", "task event batch interval"),
    ("cylc", "parameters"): ("task parameters",),
    ("cylc", "parameter templates"): ("task parameters", "templates"),
    ("cylc",): ("scheduler",),
    ("visualization",): None,
    ("scheduling", "spawn to max active cycle points"): None,
    ("scheduling", "max active cycle points"): ("scheduling", "runahead limit"),
    ("scheduling", "hold after point"): ("scheduling", "hold after cycle point"),
}


class Upgrader:
    """Changes trees in place, and keeps one warning for each old spelling that it met."""

    def __init__(self) -> None:
        self.warnings: dict[str, str] = {}

    def flow(self, tree: Section) -> None:
        if setting := tree.setting("scheduling", "max active cycle points"):
            _count_to_runahead_limit(setting)
        self._move_all(tree, _FLOW_MOVES)
        self._dependencies(tree.section("scheduling"))
        for namespace in tree.section("runtime").sections.values():
            self.runtime(namespace)
        self.site(tree)

    def site(self, tree: Section) -> None:
        """Cylc's manual prints `[[events]]mail footer`, so it earns no warning."""
        _move(tree, ("scheduler", "events", "mail footer"), ("scheduler", "mail", "footer"))

    def runtime(self, namespace: Section) -> None:
        if not _RUNTIME_HEADS.isdisjoint([*namespace.sections, *namespace.settings]):
            self._move_all(namespace, _RUNTIME_MOVES)
        if old := namespace.sections.pop("parameter environment templates", None):
            self._warn(old.place, "[parameter environment templates]", "[environment]")
            new = namespace.sections.setdefault("environment", Section(old.place))
            only_old = {k: v for k, v in old.settings.items() if k not in new.settings}
            new.settings = only_old | new.settings
            new.sections.update(old.sections)

    def _move_all(self, tree: Section, moves: Moves) -> None:
        for old, new in moves.items():
            if moved := _move(tree, old, new):
                end = ("",) if isinstance(moved, Section) else ()
                now = spelled(new + end) if new else None
                if new == old[1:]:  # the two spellings would look the same
                    now = f"{now}, outside [{old[0]}]"
                self._warn(moved.place, spelled(old + end), now)

    def _dependencies(self, scheduling: Section) -> None:
        """`[[dependencies]] [[[P1]]] graph = ...` is `[[graph]] P1 = ...`."""
        old = scheduling.sections.pop("dependencies", None)
        if old is None:
            return
        if "graph" in scheduling.sections:
            raise old.place.invalid("[[dependencies]] is the old name of [[graph]]. Use only one.")
        self._warn(old.place, "[scheduling][dependencies]", "[scheduling][graph]")
        graph = scheduling.sections["graph"] = Section(old.place)
        for recurrence, section in [*old.sections.items(), ("R1", old)]:
            for name, setting in section.settings.items():
                if name != "graph" and section is not old:
                    raise setting.place.invalid("Only 'graph = ...' may stand in this section.")
                key = recurrence if name == "graph" else name
                graph.settings.setdefault(key, Setting(setting.place)).written += setting.written
            if section is not old:
                graph.sections.update(section.sections)

    def _warn(self, place: Place, old: str, new: str | None) -> None:
        fate = f"is now spelled {new}" if new else "is obsolete: as in Cylc 8, it has no effect"
        self.warnings.setdefault(old, f"{place}: {old} {fate}.")


def _move(tree: Section, old: SettingPath, new: SettingPath | None) -> Section | Setting | None:
    parent: Section | None = tree
    for name in old[:-1]:
        parent = parent and parent.sections.get(name)
    moved = parent and (parent.settings.pop(old[-1], None) or parent.sections.pop(old[-1], None))
    if moved and new:
        _put(tree, new, moved)
    return moved


def _put(tree: Section, path: SettingPath, moved: Section | Setting) -> None:
    if isinstance(moved, Section):
        for inner_path, setting in moved.walk(path):
            _put(tree, inner_path, setting)
        return
    for name in path[:-1]:
        tree = tree.sections.setdefault(name, Section(moved.place))
    if path[-1] in tree.settings:
        raise moved.place.invalid(
            f"This is the old spelling of {spelled(path)}, which is set too "
            f"({tree.settings[path[-1]].place}). Keep only one."
        )
    tree.settings[path[-1]] = moved


def _count_to_runahead_limit(setting: Setting) -> None:
    try:
        count = values.integer(setting.written[-1][0].text)
    except ValueError as error:
        raise setting.place.invalid(f"max active cycle points: {error}") from None
    setting.written = [[Line("" if count is None else f"P{count - 1}", setting.place)]]
