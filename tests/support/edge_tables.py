"""Three edges, as rows, columns and text, for testing the ways to read a table."""

ROWS = [("Ann", "Bo", "work", 2), ("Bo", "Cy", "work", 1), ("Ann", "Cy", "home", 3)]
EDGES = {(layer, frozenset((a, b))): weight for a, b, layer, weight in ROWS}
COLUMNS = dict(zip(("source", "target", "layer", "weight"), zip(*ROWS, strict=True), strict=True))


def text(form, header=None):
    return "".join(f"{line}\n" for line in [*filter(None, [header]), *(form.format(*row) for row in ROWS)])


CSV = text("{},{},{},{}", "source,target,layer,weight")
