"""The same graphs, as workflows and as makefiles."""

from pathlib import Path

Graph = dict[str, str | None]  # each task, and the one that it waits for


def chain(count: int) -> Graph:
    return {f"t{n}": f"t{n - 1}" if n else None for n in range(count)}


def fan(count: int) -> Graph:
    return {"first": None} | {f"t{n}": "first" for n in range(count)}


def tree(count: int) -> Graph:
    return {f"t{n}": f"t{(n - 1) // 10}" if n else None for n in range(count)}


def source(graph: Graph, script: str = "true") -> str:
    lines = "\n".join(f"{parent} => {task}" if parent else task for task, parent in graph.items())
    return (
        "[scheduler]\nallow implicit tasks = True\n"
        f'[scheduling]\n[[graph]]\nR1 = """\n{lines}\n"""\n'
        f"[runtime]\n[[root]]\nscript = {script}\n"
    )


def write_flow(folder: Path, graph: Graph) -> Path:
    folder.mkdir(parents=True)
    (folder / "flow.cylc").write_text(source(graph))
    return folder


def write_makefile(folder: Path, graph: Graph) -> Path:
    tasks = " ".join(graph)
    rules = "".join(f"{task}: {parent or ''}\n\t@true\n" for task, parent in graph.items())
    (folder / "Makefile").write_text(f"SHELL := bash\n.PHONY: all {tasks}\nall: {tasks}\n{rules}")
    return folder
