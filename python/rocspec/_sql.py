"""Puts values into a query, since the command takes only its text."""

import math
import numbers
import re
from collections.abc import Mapping

Parameter = str | int | float | None

# A `:word` within quotes or a comment is no parameter, so those are matched, and kept.
TOKEN = re.compile(
    r"""'[^']*'|"[^"]*"|`[^`]*`|\[[^]]*]|--[^\n]*|/\*.*?(?:\*/|\Z)|:(\w+)""", re.DOTALL
)


def bind(query: str, parameters: Mapping[str, Parameter]) -> str:
    """Replace each `:word` that has a value. The command names those that are left."""

    def replace(token: re.Match[str]) -> str:
        word = token[1]
        return f"({_literal(word, parameters[word])})" if word in parameters else token[0]

    return TOKEN.sub(replace, query)


def _literal(word: str, value: object) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    # The abstract types take in NumPy's, which a frame hands out.
    if isinstance(value, numbers.Integral):
        if -(1 << 63) <= int(value) < 1 << 63:
            return str(int(value))
    elif isinstance(value, numbers.Real) and math.isfinite(value):
        return repr(float(value))
    raise ValueError(f"`:{word}` is {value!r}, not text, a 64-bit integer, a finite float or None")
