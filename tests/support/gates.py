import shlex


class Gate:
    """Holds a job's script until the test lets it pass, or for two minutes."""

    def __init__(self, path):
        self._path = path
        self.wait = (
            f"for _ in $(seq 2400); do [ -e {shlex.quote(str(path))} ] && break; sleep 0.05; done"
        )

    def open(self):
        self._path.touch()
