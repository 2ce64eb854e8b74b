"""What the parsers of the field's line-by-line formats share."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gcfm.readers.files import File
from gcfm.readers.numbers import AmbiguousNumberError, numbers

_WORD = re.compile(r'"([^"]*)"|(\S+)')


def words(text: str) -> list[str]:
    """Split at spaces, except between quotation marks."""
    return [quoted or bare for quoted, bare in _WORD.findall(text)] if '"' in text else text.split()


def weight(file: File, line: int, text: str) -> float:
    try:
        value = float(text)
    except ValueError:
        try:
            value = float(numbers([text])[0])
        except AmbiguousNumberError:
            raise file.fault(line, f"the weight {text!r} is ambiguous; write decimals with a point") from None
    if not math.isfinite(value):
        raise file.fault(line, f"the weight is {text[:80]!r}; expected a finite number")
    return value


def weights(file: File, line: int, texts: Sequence[str]) -> NDArray[np.float64]:
    """A line of a matrix. A cell that says it is missing is no edge."""
    try:
        if np.isfinite(values := np.array(texts, np.float64)).all():
            return values
    except ValueError:
        pass
    return np.array([0 if text.upper() in ("NA", ".") else weight(file, line, text) for text in texts], np.float64)


def whole(file: File, line: int, text: str, what: str) -> int:
    if not (text.isascii() and text.isdecimal() and len(text) < 100):
        raise file.fault(line, f"the {what} is {text[:80]!r}; expected a whole number")
    return int(text)
