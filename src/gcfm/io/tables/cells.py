"""What the text of a cell stands for: a number as people write it, a gap, or a category."""

import math
import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcfm.io.names import as_printed, as_text

GAPS = frozenset(["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", ".", "?"])

_PLAIN = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?", re.ASCII)
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_THOUSANDS = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([, '\u2019\xa0\u202f]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([. '\u2019\xa0\u202f]\d{3})+(,\d*)?"),
}
CODE = r"^(0\d+|\d{16,})$"  # as a number it would lose its leading zeros or its last digits
_SHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]")
_TRUTH = {"true": 1.0, "false": 0.0}


class AmbiguousNumberError(ValueError):
    """The text in `args[0]` is one number with a decimal comma, and another with a decimal point."""


def number(text: str, decimal: str = ".") -> float:
    """The finite number that `text` spells, or NaN."""
    text = text.replace("\u2212", "-")
    if _THOUSANDS[decimal].fullmatch(text):
        text = re.sub(rf"[^\d{decimal}-]", "", text)
    elif decimal == "," and "." in text:
        return math.nan
    text = text.replace(decimal, ".")
    value = float(text) if _PLAIN.fullmatch(text) else _TRUTH.get(text.lower(), math.nan)
    return value if math.isfinite(value) else math.nan


def is_number(text: str) -> bool:
    return not (math.isnan(number(text)) and math.isnan(number(text, ",")))


def numbers(texts: Sequence[str], decimal: str | None = None, semicolons: bool = False) -> NDArray[np.float64]:
    """A column of numbers, with NaN for other text. Unless it is given, the decimal mark is the one that fits all."""
    decimal = decimal or _decimal_mark([text for text in texts if "," in text or "." in text], semicolons)
    return np.array([number(text, decimal) for text in texts], np.float64)


def _decimal_mark(marked: list[str], semicolons: bool) -> str:
    """A file is separated by semicolons where the comma is the decimal mark, so there 1,500 is clear and 1.500 not."""
    usual = "," if semicolons else "."
    unclear = [text for text in marked if _EITHER_WAY.fullmatch(text)]
    for text in marked:
        if not _EITHER_WAY.fullmatch(text) and is_number(text):
            decimal = "," if math.isnan(number(text)) else "."
            # Beside 0.5, the text 1,500 may as well be a slip of the finger.
            unclear = [other for other in unclear if decimal not in other]
            if unclear and decimal != usual and not any(map(_THOUSANDS[decimal].fullmatch, set(marked) - {*unclear})):
                raise AmbiguousNumberError(unclear[0])
            return decimal
    if odd := next((text for text in unclear if usual not in text), None):
        raise AmbiguousNumberError(odd)
    return usual


def typed(values: Iterable[Any], decimal: str | None = None, semicolons: bool = False) -> NDArray:
    """Values as a node attribute: float64 with NaN for gaps if all are numbers, or else text with None for gaps."""
    values = list(values)
    if all(isinstance(x, float) or x is None for x in values):
        return np.array(values, np.float64)
    texts = [as_text(value) for value in values]
    filled = list({text for text in texts if text.lower() not in GAPS})
    if filled and all(is_number(text) and not re.match(CODE, text) for text in filled):
        try:
            found = dict(zip(filled, numbers(filled, decimal, semicolons).tolist(), strict=True))
        except AmbiguousNumberError:
            return text_column(texts)
        if not any(map(math.isnan, found.values())):
            return np.array([found.get(text, math.nan) for text in texts])
    return text_column(texts)


def with_gaps(texts: Sequence[str | None]) -> NDArray[np.object_]:
    """Names of categories, with None where a program wrote its word for a gap. Beside EU and AS, NA is no gap."""
    used = set(filter(None, texts))
    gaps = {text for text in used if (text.lower() in GAPS and text != "none") or _SHEET_ERROR.fullmatch(text)}
    if "NA" in gaps and used - gaps and all(re.fullmatch("[A-Z]{2}", text) for text in used - gaps):
        gaps.remove("NA")
    return text_column(None if not text or text in gaps else as_printed(text) for text in texts)


def text_column(texts: Iterable[str | None]) -> NDArray[np.object_]:
    return np.array([text or None for text in texts], object)
