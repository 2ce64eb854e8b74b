"""The names of nodes, layers and columns: finding them, ordering them, and telling those that are nearly equal."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Spaces that do not break, and characters without width that pasting and joining files leave behind.
_INVISIBLE = str.maketrans({"\xa0": " ", "\u202f": " ", "\u200b": None, "\ufeff": None})


def as_printed(name: Hashable) -> str:
    """The same text for names that print alike, as the two encodings of an é do."""
    text = str(name)
    return text if text.isascii() else unicodedata.normalize("NFC", text.translate(_INVISIBLE))


def node_positions(names: Sequence[Hashable], nodes: Sequence[Hashable]) -> NDArray[np.intp]:
    """Where each name is among the nodes, or -1. With no equal node, one that prints alike will do, as 7 for "7"."""
    exact = {node: at for at, node in enumerate(nodes)}
    found = np.array([exact.get(name, -1) for name in names], np.intp)
    if len(missed := np.flatnonzero(found < 0)):
        alike = {as_printed(node): at for at, node in enumerate(nodes)}
        found[missed] = [alike.get(as_printed(names[row]), -1) for row in missed.tolist()]
    return found


def name_order(names: Any) -> NDArray[np.intp]:
    """Whole numbers by value, then the other names by code point. No order of rows can change this."""
    import pyarrow as pa  # not at the top, as `gcfm --help` loads this module
    import pyarrow.compute as pc

    names = pa.array(names) if isinstance(names, list) else names
    order = pc.sort_indices(names).to_numpy().astype(np.intp)
    if pa.types.is_string(names.type) and (whole := pc.ascii_is_decimal(names)).true_count:
        digits = pc.if_else(whole, pc.binary_length(names), np.iinfo(np.int32).max).to_numpy()
        order = order[np.argsort(digits[order], kind="stable")]
    return order


def natural(name: object) -> list[tuple[int, str]]:
    """A key that sorts layer2 before layer10."""
    parts = re.split(r"(\d+)", str(name))
    return [(len(part.lstrip("0")), part.lstrip("0")) if at % 2 else (0, part) for at, part in enumerate(parts)]


def series_order(names: Sequence[str]) -> list[int]:
    """The positions of layers in natural order, if their names are a series. Otherwise they stay as they are.

    A series is numbers, or names that differ in one number, or in several of which the first is a year. So wave2 comes
    before wave10, and dates that start with the day are left alone.
    """
    order = list(range(len(names)))
    if all(re.fullmatch(r"-?\d{1,15}(\.\d+)?", name) for name in names):
        return sorted(order, key=lambda at: float(names[at]))
    if len({re.sub(r"\d+", "0", name) for name in names}) > 1:
        return order
    numbers = [set(column) for column in zip(*(re.findall(r"\d+", name) for name in names), strict=True)]
    is_series = sum(len(column) > 1 for column in numbers) == 1 or (numbers and set(map(len, numbers[0])) == {4})
    return sorted(order, key=lambda at: natural(names[at])) if is_series else order


def are_integers(values: Iterable[object]) -> bool:
    """Whether there are values, and all are integers of Python or NumPy."""
    types = set(map(type, values))
    return bool(types) and all(issubclass(kind, int | np.integer) and kind is not bool for kind in types)


def distinct_names(labels: Sequence[Any], ids: Sequence[Hashable] | None = None) -> list[str]:
    """A name of its own for each label. An id, by default the position from 1, fills a gap and tells equals apart."""
    ids = ids or range(1, len(labels) + 1)
    names = [as_text(label) or str(own) for label, own in zip(labels, ids, strict=True)]
    uses = Counter(names)
    return [name if uses[name] == 1 else f"{name} ({own})" for name, own in zip(names, ids, strict=True)]


def lookalikes(names: Sequence[Hashable]) -> NDArray[np.int32] | None:
    """A number for each name, equal for those that print alike, as the two encodings of an é do. None if all differ."""
    if all(not isinstance(name, str) or name.isascii() for name in names):
        return None
    seen: dict[str, int] = {}
    numbers = np.array([seen.setdefault(name, len(seen)) for name in map(as_printed, names)], np.int32)
    return numbers if len(seen) < len(names) else None


def near_duplicates(names: Sequence[Hashable]) -> str | None:
    """Two names that may be meant as one, such as Ann and ann, or 7 and 7.0."""
    if not names or not isinstance(names[0], str):
        return None
    import pyarrow as pa
    import pyarrow.compute as pc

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


def as_text(value: Any) -> str:
    """A cell or an attribute as it would be typed: 7.0 is ``7``, and a gap is empty."""
    if isinstance(value, str):
        return value
    if value is None or (isinstance(value, Real) and value != value):
        return ""
    whole = isinstance(value, float | np.floating) and abs(float(value)) < 1e15 and float(value).is_integer()
    return str(int(value) if whole else value)


def key(name: str) -> str:
    """A column's name without case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def title_words(name: str) -> list[str]:
    """The words and numbers of a column's name, in lower case, however they are joined."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+", name)]


def find(names: Sequence[str], wanted: Iterable[str], taken: Iterable[int] = ()) -> int | None:
    """The position among `names` of the first of `wanted` that is there and not taken."""
    skipped = set(taken)
    position = {key(name): at for at, name in reversed(list(enumerate(names))) if at not in skipped}
    return next((position[name] for name in wanted if name in position), None)


def find_named(names: Sequence[str], name: str) -> int | None:
    """The position of a column that the user named. The exact name goes first."""
    return names.index(name) if name in names else find(names, [key(name)] if key(name) else [])


def listed(names: Iterable[object], most: int = 12) -> str:
    texts = [str(name)[:60] for name in names]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def noted(what: str, found: int | Collection[object]) -> list[str]:
    """A note that gives a count or some names, or no note if there are none."""
    return [f"{what}: {f'{found:,}' if isinstance(found, int) else listed(found)}"] if found else []


def near_duplicate_notes(kind: str, names: Sequence[Hashable]) -> list[str]:
    pair = near_duplicates(names)
    return [f"{kind} names that differ only in case or spelling are kept apart: {pair}"] if pair else []
