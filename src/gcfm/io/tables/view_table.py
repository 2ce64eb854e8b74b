"""A table of measurements in a file: a row for each sample."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gcfm.io.input_file import InputFile
from gcfm.io.names import as_printed
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.cells import GAPS, is_number
from gcfm.io.tables.containers import open_tables
from gcfm.views.samples import SAMPLE_TITLE, Measured


def read_view(name: str, path: Any, options: ReadOptions) -> Measured:
    """The samples are named by a column such as id or sample, or else by a first one that holds text or no heading."""
    file = InputFile(path, options.encoding)
    tables = open_tables(file, options, _is_header)
    if len(tables) > 1:
        raise file.fault(None, f"found {len(tables)} sheets; expected one view in each file")
    table = tables[0].tidied()
    if not table.n_rows:
        raise table.fault(None, "found no rows; expected one for each sample")
    titles = [title or f"column {at + 1}" for at, title in enumerate(table.header or [""] * table.width)]
    # Empty columns are margins of a sheet, or follow a trailing delimiter.
    columns = [at for at in range(table.width) if (table.header and table.header[at]) or any(table.sample(at, 200))]
    # pandas and R write row names under no heading. In front of other names, they only number the rows.
    unheaded = [at for at in columns[:1] if table.header and table.header[at] in ("", "Unnamed: 0", "index")]
    keys = [at for at in columns if SAMPLE_TITLE.fullmatch(titles[at])]
    keys += [
        at for at in columns[: 1 + len(unheaded)] if any(table.sample(at)) and not table.looks_numeric(at)
    ] + unheaded
    samples = [as_printed(str(name)) for name in table.filled(keys[0], "sample").to_list()] if keys else None
    columns = [at for at in columns if at not in keys[:1] + unheaded]
    if not columns:
        raise table.fault(None, "found no column of measurements")
    matrix = np.empty((table.n_rows, len(columns)))
    for into, at in enumerate(columns):
        matrix[:, into] = table.numbers(at, f"value of {titles[at]}", gaps=True)
    source = ""
    if samples and samples[-1].lower() in ("total", "sum"):
        matrix, samples, source = matrix[:-1], samples[:-1], "without its row of totals, "
    return Measured(name, matrix, samples, [titles[at] for at in columns], source=source)


def _is_header(fields: Sequence[str]) -> bool:
    """Whether these are mostly words, or are numbers that only count the columns or follow a heading for names."""
    rest = [field for field in fields[1:200] if field.lower() not in GAPS]
    if not rest or SAMPLE_TITLE.fullmatch(fields[0]):
        return bool(rest)
    counting = list(map(str, range(len(rest) + 1)))
    if rest == counting[1:] and fields[0] == "0":
        return len(rest) > 2
    return 2 * sum(map(is_number, rest)) < len(rest) or (not fields[0] and rest in (counting[:-1], counting[1:]))
