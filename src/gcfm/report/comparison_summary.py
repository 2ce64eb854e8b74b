"""A comparison of methods as plain text."""

from __future__ import annotations

from math import isnan

from gcfm.common.tables import Table
from gcfm.common.text import counted, paragraphs, table

# column: (heading, format)
_MEASURES = {
    "nmi": ("NMI", "z.3f"),
    "ami": ("AMI", "z.3f"),
    "ari": ("ARI", "z.3f"),
    "purity": ("purity", "z.3f"),
    "modularity": ("modularity", "z.3f"),
    "communities": ("communities", ",.1f"),
    "seconds": ("seconds", ",.2f"),
}


def describe_comparison(facts: Table) -> str:
    measures, words = (
        [name for name in _MEASURES if name in facts],
        [name for name in ("k", "features") if name in facts],
    )
    rows, notes, most = [], [], facts["runs"].max()
    for at, (method, runs, note) in enumerate(zip(facts["method"], facts["runs"], facts["note"], strict=True)):
        if runs:
            rows.append((method, *(_cell(facts, name, at) for name in measures), *(facts[name][at] for name in words)))
        if note:
            got = f"only {counted(runs, 'run')}" if runs else "no result"
            notes.append(f"{method}, {got}: {note}")
    header = "method", *(_MEASURES[name][0] for name in measures), *words
    lines = table("<" + ">" * len(measures) + "<" * len(words), header, rows) if rows else []
    spread = [f"Means over {most:,} seeds, with the standard deviation in brackets."] if most > 1 else []
    return paragraphs(*filter(None, [lines, spread + notes]))


def _cell(facts: Table, name: str, at: int) -> str:
    mean, spread, form = facts[name][at], facts[f"{name}_sd"][at], _MEASURES[name][1]
    return f"{mean:{form}}" + ("" if isnan(spread) else f" ({spread:{form}})")
