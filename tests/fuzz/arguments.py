"""Arguments for any task, from its schema, that name things which the test's Hub really has."""

import json
import re

from tests.fuzz.dice import NUMBERS, ODD_VALUES
from tests.fuzz.grammars import DATED, GRAMMAR, assignment
from tockwork_tasks.workflow.reader.flow_settings import FLOW
from tockwork_tasks.workflow.reader.specs import ANY

# What could run code, send something or stop the Hub. A direct workflow.play is simulated.
_WILD = re.compile(
    r"shell|script|handler|mail|jinja|rose-|xtrigger|://|\"live\"|=live|node\.stop|workflow\.play",
    re.IGNORECASE,
)
_POINT = "«point» ¦ «point» ¦ * ¦ 2030-01-0«n»T00Z ¦ «anchor»"
_TEXTS = {  # by `namespace.argument`, or else by argument
    "clockwork.name": "often ¦ nightly ¦ often ¦ nightly ¦ new",
    "plan.name": "stored ¦ new «n»",
    "workflow.name": "flow ¦ flow ¦ flow ¦ dated ¦ dated ¦ new/one",
    "workflow": "flow ¦ dated",
    "node.name": "hub ¦ other",
    "node": "hub ¦ other",
    "command": "noop ¦ noop ¦ notify ¦ unknown",
    "queue": "default ¦ narrow ¦ narow",
    "rule": "«rule»",
    "zone": "«zone»",
    "cursor": "«n» ¦ a ¦ [«n»] ¦ «n»/a",
    "source": "«flow»",
    "path": "a ¦ a/b ¦ bin/a ¦ flow.cylc ¦ ./a ¦ log",
    "base64": "YQ== ¦ /w==",
    "graph": "a => b ¦ a ¦ a[«offset»] => a",
    "runahead": "P«n» ¦ «duration»",
    "time_zone": "«utc offset»",
    "completion": "«completion»",
    "outputs": "x ¦ succeeded ¦ failed ¦ started ¦ required ¦ expired ¦ skip ¦ submit-failed",
    "prerequisites": "all ¦ «n»/a ¦ «n»/a:x ¦ «point»/«task»:started",
    **dict.fromkeys(("namespaces", "tasks", "inherit", "members"), "a ¦ b ¦ root ¦ F"),
    **dict.fromkeys(
        ("id", "ids"), "«n»/a ¦ 1/«task» ¦ */* ¦ *:running ¦ «point»/F ¦ 2030-01-0«n»/b"
    ),
    **dict.fromkeys(("after", "anchor", "start", "end", "until"), "«time» ¦ now ¦ in «n» «unit»"),
    **dict.fromkeys(("workflow.after", "workflow.start", "stop", "before", "since"), _POINT),
    **dict.fromkeys(("point", "points", "initial", "final", "stop_after", "hold_after"), _POINT),
}
_REFERENCES = ["${vars.a}", "${item}", "${steps.s0.id}", "x${steps.s0.items[0].name}", "$${a}"]
_REFERENCES += ["${steps.s0.items}", "${steps.s1}", "${vars.b[0]}", "${item.id}", "${vars}"]


def is_tame(args):
    return not _WILD.search(json.dumps(args))


class Arguments:
    def __init__(self, dice, registry):
        self._dice = dice
        self._schemas = {task.name: task.schema for task in registry if task.name != "node.stop"}
        self.tasks = list(self._schemas)

    def tame(self, task):
        """Arguments that start no script, and do not wait."""
        schema = self._schemas[task]
        while not is_tame(args := self.of(task)):
            pass
        if task == "workflow.play":
            return args | {"mode": "simulation"}
        waits = {"wait", "timeout"}.intersection(schema["args"].get("properties", ()))
        return args | dict.fromkeys(waits if schema.get("waits") else (), 0.05)

    def of(self, task, depth=0):
        dice = self._dice
        args = self._value(self._schemas[task]["args"], task.partition(".")[0], "", depth)
        for one, other in ("definition", "source"), ("plan", "name"), ("after", "ids"):
            if one in args and task != "plan.put" and dice.chance(0.9):
                args.pop(other, None)
        while dice.chance(0.25) and isinstance(damaged := dice.damage_json(args), dict):
            args = damaged
        return args

    def _value(self, schema, space, key, depth):
        dice = self._dice
        if "enum" in schema:
            return dice.choice(schema["enum"])
        if key == "plan":
            return self._plan(depth)
        kind = schema.get("type", "string")
        match kind if isinstance(kind, str) else dice.choice(kind):
            case "object":
                return self._object(schema, space, key, depth)
            case "array":
                return dice.some(lambda: self._value(schema.get("items", {}), space, key, depth), 2)
            case "string":
                return self._text(space, key)
            case "boolean":
                return dice.chance(0.5)
            case "integer" | "number":
                edges = [schema.get(each, dice.choice(NUMBERS)) for each in ("minimum", "maximum")]
                usual = dice.randint(1, 6)
                return dice.choice([*edges, float(usual), usual, usual, usual, usual])
        return None

    def _object(self, schema, space, key, depth):
        dice, known = self._dice, schema.get("properties")
        if known is None:
            if isinstance(rest := schema.get("additionalProperties"), dict):
                name = "P1" if key == "graph" else self._text(space, key)
                return {name: self._value(rest, space, key, depth)}
            return dice.choice(
                [{}, {}, {"a": dice.choice(ODD_VALUES)}, {"slots": dice.randint(0, 3)}]
            )
        odds = min(0.5, 2.5 / (len(known) + 1))
        needed = {*schema.get("required", ()), "rule", "command", "plan", "source", "settings"}
        wanted = [name for name in known if name in needed or dice.chance(odds)]
        made = {x: self._value(known[x], space, x, depth) for x in wanted if is_tame(x)}
        if "graph" in made:
            made["allow_implicit_tasks"] = True
        if "command" in made and "args" in known and depth < 2 and dice.chance(0.3):
            made["command"] = dice.choice(self.tasks)
            made["args"] = self.of(made["command"], depth + 1)
        return made

    def _text(self, space, key):
        dice = self._dice
        if key == "settings":
            return dice.damage(assignment(dice, FLOW["runtime"][ANY]), 0.2)
        if dice.chance(0.03):
            return dice.wide_name(dice.choice([100, 200]))
        choices = _TEXTS.get(f"{space}.{key}") or _TEXTS.get(key, "a ¦ b ¦ narrow ¦ «text»")
        text = dice.expand(dice.choice([GRAMMAR, DATED]), dice.choice(choices.split(" ¦ ")))
        return dice.damage(text, 0.1)

    def _plan(self, depth):
        dice, steps = self._dice, []
        for number in range(dice.randint(1, 2) if depth < 2 else 0):
            task = dice.choice(self.tasks)
            step = {"id": f"s{number}", "task": task, "args": self.of(task, depth + 1)}
            if step["args"] and dice.chance(0.3):
                step["args"][dice.choice(list(step["args"]))] = dice.choice(_REFERENCES)
            if dice.chance(0.2):
                step["for_each"] = dice.choice([[1, "a", {"id": 2}], dice.choice(_REFERENCES)])
            steps.append(step | {"continue_on_error": dice.chance(0.5)})
        given = {"a": dice.choice(ODD_VALUES), "b": [dice.choice(NUMBERS)]}
        return {"steps": steps, "vars": given, "atomic": dice.chance(0.2)}
