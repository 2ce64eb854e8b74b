"""How communities look, wherever they are drawn."""

# Okabe and Ito's eight colours, which stay apart under the common kinds of colour blindness.
COLOURS = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#222222"
SHAPES = "circle", "square", "diamond", "triangle-up", "triangle-down"
UNPLACED = "#b0b4ba"
ACCENT = "#39467a"  # for what belongs to no one community


def colour(community: int) -> str:
    return UNPLACED if community < 0 else COLOURS[community % len(COLOURS)]


def shape(community: int) -> str:
    """The shape changes each time that the colours run out."""
    return SHAPES[max(community, 0) // len(COLOURS) % len(SHAPES)]
