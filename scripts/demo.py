"""`make run`: a Hub in a base folder of its own, with a schedule that fires while you watch."""

import argparse
import signal
import subprocess
import sys
import time
from pathlib import Path

from tockwork import Client, TockworkError
from tockwork.location import advertised

TOCKWORK = Path(sys.executable).with_name("tockwork")
PLAN = Path(__file__).parents[1] / "examples/plans/heartbeat.json"

NEXT = """
It goes on firing every 5 seconds. In another terminal, try:

    export PATH="{bin}:$PATH" TOCKWORK_HOME="{home}"
    tockwork open                                   # the web page
    tockwork schedule history Heartbeat
    tockwork schedule pause Heartbeat
    tockwork schedule preview "every 2 days at 6:30pm"
    tockwork workflow run examples/workflows/restaurant

Ctrl-C stops the Hub."""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("home", type=Path)
    parser.add_argument("port")
    args = parser.parse_args()
    home = args.home.absolute()
    if running := advertised(home):
        print(f"A Hub already runs in {home}, at {running['url']}.", file=sys.stderr)
        return 1
    # Ctrl-C reaches the Hub by itself, since it shares our terminal.
    with subprocess.Popen([TOCKWORK, "serve", "--home", home, "--port", args.port]) as hub:
        signal.signal(signal.SIGTERM, lambda *_: hub.terminate())
        try:
            while hub.poll() is None and not advertised(home):
                time.sleep(0.05)
            if hub.returncode is None:
                show_a_firing(home)
            return hub.wait()
        except KeyboardInterrupt:
            return hub.wait()
        except (TockworkError, subprocess.CalledProcessError) as error:
            print(error, file=sys.stderr)
            hub.terminate()
            return 1


def show_a_firing(home: Path) -> None:
    with Client(home=home) as client:
        subprocess.run([TOCKWORK, "run", "--home", home, PLAN], check=True)
        due = client.clockwork.resume(name="Heartbeat")["next"]
        print(f"Waiting for the schedule Heartbeat, which is due at {due} ...", flush=True)
        earlier = latest_job(client)
        while (job := latest_job(client)) is None or job == earlier:
            time.sleep(0.2)
        client.job.wait(id=job)
        print(f"It fired, and its job printed: {client.job.log(id=job)['text'].strip()}")
    print(NEXT.format(bin=TOCKWORK.parent, home=home), flush=True)


def latest_job(client: Client) -> int | None:
    runs = client.clockwork.history(name="Heartbeat", limit=1)["items"]
    return runs[0]["job"] if runs else None


if __name__ == "__main__":
    sys.exit(main())
