"""Workflow folders for the tests of the command line."""

from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples" / "workflows"


def write_flow(folder, graph, scripts=None, *, more="", recurrence="R1"):
    """`scripts` are by task. `more` is the rest of the file, from a section's heading on."""
    lines = ["[scheduler]", "allow implicit tasks = True", "[scheduling]", "[[graph]]"]
    lines += [f'{recurrence} = """', graph, '"""', "[runtime]"]
    for task, script in (scripts or {}).items():
        lines += [f"[[{task}]]", 'script = """', script, '"""']
    folder.mkdir(exist_ok=True)
    (folder / "flow.cylc").write_text("\n".join([*lines, more]))
    return folder


def states(tasks):
    return {task["id"]: task["state"] for task in tasks}
