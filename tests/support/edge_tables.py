"""Three edges, and two cliques, as rows, columns and text, for testing the ways to read a table."""

from itertools import combinations

ROWS = [("Ann", "Bo", "work", 2), ("Bo", "Cy", "work", 1), ("Ann", "Cy", "home", 3)]
EDGES = {(layer, frozenset((a, b))): weight for a, b, layer, weight in ROWS}
COLUMNS = dict(zip(("source", "target", "layer", "weight"), zip(*ROWS, strict=True), strict=True))


def text(form, header=None):
    return "".join(f"{line}\n" for line in [*filter(None, [header]), *(form.format(*row) for row in ROWS)])


CSV = text("{},{},{},{}", "source,target,layer,weight")
CLIQUES = [*combinations(range(1, 7), 2), *combinations(range(7, 13), 2), (6, 7)]


def cliques_text(form, header=""):
    """A row for each edge, which may show its ends a and b, its number i, a weight w, a category c and some times."""
    rows = [header] if header else []
    for i, (a, b) in enumerate(CLIQUES):
        times = {"unix": 1_300_000_000 + 977 * i, "seconds": 20 * i + 20, "year": 2018 + i % 3}
        rows.append(form.format(a=a, b=b, i=i, w=i % 7 + 1, c="xy"[i % 2], date=f"2020-01-{i % 9 + 1:02}", **times))
    return "\n".join(rows) + "\n"


def pairs_of(network):
    """The edges of the first layer, between the numbers that the nodes' names end in."""
    numbers, layer = [int(name[-2:].lstrip("g")) for name in network.nodes], network.layers[0]
    return {tuple(sorted((numbers[a], numbers[b]))) for a, b in zip(layer.source, layer.target, strict=True)}
