"""Seeded ways to make input: from a grammar, and by damaging what is valid."""

import copy
import re
from random import Random

NUMBERS = [
    *(0, 1, 2, 7, 12, 13, 24, 29, 31, 32, 53, 59, 60, 61, 99, 366, 1000, 1969, 2299, 2300, 9999),
    *(-1, 10**4, 10**6, 2**31 - 1, 2**31, 2**53 - 1, 2**63, 10**18 - 1, 10**30),
]
ODD_NUMBERS = ["00", "0.5", "1,5", "1e9", "1e999", "nan", "inf", "1_0", "9" * 400, "9" * 5000]
ODD_NUMBERS += ["\u00b2", "\u0663", "\uff11", "\u2460"]  # digits to isdigit(), not all to int()
MARKS = [
    *"!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~ \t\n\r\0\x0b\x0c\x1c\x7f\x85",
    '"""',
    "=>",
    "..",
    "${",
]
MARKS += [
    *"\u00a0\u00df\u00e9\u0130\u017f\u212a\u2028\u202e\ufeff\U0001f600",
    "%s",
    "%(",
    "{0}",
    "",
]
ODD_VALUES = [None, True, False, 0, -1, 1.0, 0.5, 1e-320, 1e300, 2**63, "", " ", "\ud800", [], {}]
ODD_VALUES += [[[]], [None], [""], {"": None}, {"a": {"b": [1]}}, "x" * 201, "\U0001f600" * 200]

_TOKEN = re.compile(r"\d+|[^\W\d]+|.", re.DOTALL)
_SYMBOL = re.compile(r"«([\w ]+)»")


class Dice(Random):
    def chance(self, odds):
        return self.random() < odds

    def some(self, make, most):
        return [make() for _ in range(self.randint(1, most))]

    def wide_name(self, length):
        """Letters of four bytes each, which do not compress."""
        return "".join(chr(self.randint(0x20000, 0x2A000)) for _ in range(length))

    def expand(self, grammar, text, depth=0):
        """Replace each «symbol» with one of its choices: most often the first, the plainest."""

        def choose(found):
            if found[1] == "n":
                return str(self.choice(NUMBERS) if self.chance(0.15) else self.randint(1, 9))
            choices = grammar[found[1]]
            plain = depth > 8 or self.chance(0.3)
            return self.expand(grammar, choices[0] if plain else self.choice(choices), depth + 1)

        return _SYMBOL.sub(choose, text)

    def damage(self, text, odds=0.5):
        """The text, perhaps with a few of its words, numbers, marks or lines changed."""
        while self.chance(odds):
            odds = 0.4
            by_line = "\n" in text and self.chance(0.2)
            parts = (text.splitlines(keepends=True) if by_line else _TOKEN.findall(text)) or [""]
            numbers = [at for at, part in enumerate(parts) if part.isdigit()]
            if numbers and self.chance(0.35):
                parts[self.choice(numbers)] = str(self.choice(NUMBERS + ODD_NUMBERS))
            else:
                at = self.randrange(len(parts))
                part, mark, other = parts[at], self.choice(MARKS), self.choice(parts)
                ways = ["", mark, part + mark, other, part + other, part * 2, part.swapcase()]
                parts[at] = self.choice(ways)
            text = "".join(parts)
        return text

    def damage_json(self, value):
        """A copy, with one thing in it changed, dropped or added."""
        if isinstance(value, str) and self.chance(0.8):
            return self.damage(value, 1)
        if not (isinstance(value, dict | list) and value) or self.chance(0.08):
            return copy.deepcopy(self.choice(NUMBERS if self.chance(0.3) else ODD_VALUES))
        value = value.copy()
        key = self.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if self.chance(0.8):
            value[key] = self.damage_json(value[key])
        elif self.chance(0.5):
            del value[key]
        elif isinstance(value, dict):
            value[self.damage(key, 1)] = value[key]
        else:
            value.append(value[key])
        return value
