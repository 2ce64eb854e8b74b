"""Plain text for messages and for a terminal."""

import re
from collections.abc import Sequence

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Text from a file with its control characters spelled out, so that it cannot drive the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def clipped(name: object, most: int = 100) -> str:
    """A name as it is shown on a page or a plot: cut to length, with its control characters spelled out."""
    text = _CONTROL.sub(lambda found: printable(found[0]), str(name)[: most + 1])
    return text if len(text) <= most else f"{text[: most - 1]}…"


def number(value: float) -> str:
    return f"{value:z.3f}"


def table(align: str, header: Sequence[str], rows: Sequence[Sequence[str]], most: int | None = None) -> list[str]:
    shown = [header, *rows[:most]]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    lines = ["  ".join(f"{x:{a}{w}}" for x, a, w in zip(row, align, widths, strict=True)).rstrip() for row in shown]
    return lines + ([f"... and {len(rows) - most:,} more"] if most and len(rows) > most else [])


def paragraphs(*parts: Sequence[str]) -> str:
    return "\n\n".join("\n".join(map(printable, lines)) for lines in parts)


def counted(number: int, singular: str, plural: str | None = None) -> str:
    """A number with its noun, such as ``1,200 nodes``."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"
