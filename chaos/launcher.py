"""`tockwork`, in a process whose clock a file steps, and perhaps with a fault planted in it."""

import mmap
import os
import struct
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

from chaos.plants import PLANTS
from tockwork_cli.main import main
from tockwork_server.hub import Hub


def launch() -> None:
    with Path(os.environ["CHAOS_CLOCK"]).open("rb") as file:
        offset = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    true_time = time.time

    def clock() -> float:
        return true_time() + float(struct.unpack("d", offset)[0])

    # On PostgreSQL the Hub corrects its clock by how far time.time() is from the database's.
    patch("time.time", clock).start()
    patch("tockwork_cli.hosting.Hub", partial(Hub, clock=clock)).start()
    if name := os.environ["CHAOS_PLANT"]:
        PLANTS[name].sow()
    main()


if __name__ == "__main__":
    launch()
