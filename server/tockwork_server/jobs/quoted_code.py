"""The lines of a script that bash itself copies into a log, and which may hold a password.

    bash: -c: line 1: `PASSWORD=... dump ('
    bash: line 1:  4711 Killed                  PASSWORD=... dump
          4712 Done                    | gzip

They are known by their layout, which is the same in each of bash's languages.
"""

import re

LONGEST = 2**17  # bytes; Linux takes no longer script as an argument

_STATUS = rb"[ \d]{4}\d{1,3} .{24}"  # a process's id and fate, in columns
_QUOTATION = re.compile(rb": [^\s:]{1,20} \d+: (?:`.*|%b.*(?:\n {5}%b.*)*)" % (_STATUS, _STATUS))
_LINE = re.compile(rb"(: [^\s:]{1,20} \d+: (?:`|%b)| {5}%b)(.*)" % (_STATUS, _STATUS))


def starred(log: bytes) -> bytes:
    """With a star for each byte of code, so that offsets stay true."""

    def star(line: re.Match[bytes]) -> bytes:
        return line[1] + b"*" * len(line[2])

    return _QUOTATION.sub(lambda quotation: _LINE.sub(star, quotation[0]), log)
