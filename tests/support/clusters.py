"""Real `tockwork serve` processes as the nodes of one Hub."""

from datetime import datetime

import psutil

from tests.support.waiting import PATIENCE, until


def start_nodes(serve, database, **settings):
    """Start nodes together, each with its own base folder and the given `[node]` settings."""
    started = [
        serve(name, node=name, database=database, settings=f"[node]\n{toml}", wait=False)
        for name, toml in settings.items()
    ]
    return [node.listening() for node in started]


def listed(node):
    return {each["name"]: each for each in node.client.node.list()["items"]}


def holders(node, role):
    return [name for name, each in listed(node).items() if each[role]]


def shell(node, script, /, **options):
    return node.client.job.submit(command="shell", args={"script": script}, **options)["id"]


def job(node, id):
    return node.client.job.get(id=id)


def ended(node, id):
    found = node.client.job.wait(id=id, timeout=PATIENCE)
    assert found["ended"], node.client.job.why(id=id)
    return found


def log(node, id, **options):
    return node.client.job.log(id=id, **options)["text"]


def why(node, id):
    return node.client.job.why(id=id)["reason"]


def begun(node, script, /, **options):
    """Submit a script, and return its job's id and its process once it runs."""
    id = shell(node, f"echo $$; {script}", **options)
    return id, psutil.Process(int(until(lambda: log(node, id)).split()[0]))


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def tick(node):
    node.client.clockwork.put(
        name="tick", rule="* * * * * *", command="noop", missed="all", at_most=200
    )


def fired(node):
    """The seconds for which `tick` has a run, in order."""
    runs = node.client.clockwork.history(name="tick", limit=1000)["items"]
    return sorted(round(datetime.fromisoformat(run["nominal"]).timestamp()) for run in runs)


def assert_it_ticks_on(node):
    """Two more firings come, and no second has been lost or doubled."""
    before = len(fired(node))
    until(lambda: len(fired(node)) >= before + 2)
    seconds = fired(node)
    assert seconds == list(range(seconds[0], seconds[-1] + 1))
