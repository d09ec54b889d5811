"""Any text gives a value or an Invalid, never another exception."""

import random
from contextlib import suppress
from itertools import islice

from tockwork_server.errors import Invalid
from tockwork_tasks.workflow.cycling.arithmetic import cycle_point, strftime
from tockwork_tasks.workflow.cycling.cycling import read_cycling

PIECES = [
    *"RPTWZ/!(),;^$+-:.%{}0139 \n\0é²",
    *("R1/", "R3/", "R/", "P1", "P2", "P1D", "PT6H", "P1M", "P1Y", "P0Y", "P999999999999Y"),
    *("T00", "T-30", "01T", "W-1", "-W53", "2024", "0000", "9999", "20240229", "+0530", "/P1D"),
    *("min(", "next(", "previous(", "now", "CCYY", "CC", "YY", "MM", "DDD", "Www", "Thh", "+X"),
    *("%Y", "%m", "%d", "%s", "%z", "+hh", "R999999999999/"),
]
CYCLINGS = [
    read_cycling(now=0, mode="integer", final="20"),
    read_cycling(now=0, initial="20240131", final="+P1Y"),
    read_cycling(now=0, mode="360day", initial="2024", time_zone="-03", expanded_year_digits=2),
]


def check_sequences(cycling, text):
    for sequence in cycling.sequences(text):
        for point in islice(sequence.points(), 3):
            assert point in sequence
            assert point >= cycling.initial
            assert cycling.parse(cycling.format(point)) == point


USES = [
    check_sequences,
    lambda cycling, text: cycling.format(cycling.parse(text)),
    lambda cycling, text: cycling.format(cycling.offset(text).apply(cycling.initial)),
    lambda cycling, text: cycling.runahead(text),
    lambda cycling, text: read_cycling(now=1e9, mode=cycling.mode, initial=text),
    lambda cycling, text: read_cycling(now=0, mode=cycling.mode, initial="2000", final=text),
    lambda _, text: read_cycling(now=0, initial="2000", point_format=text),
    lambda _, text: read_cycling(now=0, initial="2000", time_zone=text),
    lambda _, text: cycle_point(text),
    lambda _, text: cycle_point("2000", offset=text),
    lambda _, text: cycle_point("2000", template=text),
    lambda _, text: strftime("2000", "%Y", text),
]


def test_any_text_gives_a_value_or_a_refusal():
    dice = random.Random(4)
    accepted = 0
    for _ in range(3000):
        text = "".join(dice.choices(PIECES, k=dice.randint(0, 5)))
        for use in USES:
            with suppress(Invalid):
                use(dice.choice(CYCLINGS), text)
                accepted += 1
    assert accepted > 3000
