"""The names of nodes and layers: their order, and those that are equal or nearly so."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gcfm.readers.matching import as_printed
from gcfm.readers.numbers import as_text


def name_order(names: pa.Array) -> NDArray[np.intp]:
    """Whole numbers by value, then the other names by code point. No order of rows can change this."""
    order = pc.sort_indices(names).to_numpy().astype(np.intp)
    if pa.types.is_string(names.type) and (whole := pc.ascii_is_decimal(names)).true_count:
        digits = pc.if_else(whole, pc.binary_length(names), np.iinfo(np.int32).max).to_numpy()
        order = order[np.argsort(digits[order], kind="stable")]
    return order


def distinct_names(labels: Sequence[Any], ids: Sequence[Hashable]) -> tuple[list[str], int]:
    """A name of its own for each label, and how many needed their id added."""
    names = [as_text(label) or str(own) for label, own in zip(labels, ids, strict=True)]
    uses = Counter(names)
    unique = [name if uses[name] == 1 else f"{name} ({own})" for name, own in zip(names, ids, strict=True)]
    return unique, sum(count for count in uses.values() if count > 1)


def lookalikes(names: Sequence[Hashable]) -> NDArray[np.int32] | None:
    """A number for each name, equal for those that print alike, as the two encodings of an é do. None if all differ."""
    if all(not isinstance(name, str) or name.isascii() for name in names):
        return None
    seen: dict[str, int] = {}
    numbers = np.array([seen.setdefault(name, len(seen)) for name in map(as_printed, names)], np.int32)
    return numbers if len(seen) < len(names) else None


def twins(kind: str, names: Sequence[Hashable]) -> list[str]:
    """A note on `near_pair`, if there is one."""
    pair = near_pair(names)
    return [f"{kind} names that differ only in case or spelling are kept apart: {pair}"] if pair else []


def near_pair(names: Sequence[Hashable]) -> str | None:
    """Two names that may be meant as one, such as Ann and ann, or 7 and 7.0."""
    if not names or not isinstance(names[0], str):
        return None
    try:
        texts = pa.array(names, pa.string())
    except (pa.ArrowException, UnicodeError):
        return None
    plain = pc.utf8_lower(pc.utf8_normalize(texts, "NFKD") if pc.string_is_ascii(texts).false_count else texts)
    if pc.match_substring(plain, ".").true_count:
        plain = pc.replace_substring_regex(plain, r"\.0?$", "")
    if plain.equals(texts):
        return None
    group = pc.dictionary_encode(plain).indices.to_numpy()
    later = np.flatnonzero(group != np.arange(len(group)))
    if not len(later):
        return None
    return f"{names[group[later[0]]]!r}, {names[later[0]]!r}"
