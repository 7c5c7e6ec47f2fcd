"""The look that all figures share."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, VERMILION, GREEN, PURPLE, ORANGE = "#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00"
GREY = "#666666"
COLOURS = (BLUE, VERMILION, GREEN, PURPLE, ORANGE, GREY)


def panels(count: int, height: float = 4.2, shared: bool = True) -> tuple[Figure, list[Axes]]:
    """Panels side by side, on the same scales if `shared`."""
    figure = Figure(figsize=(min(2 + 4 * count, 13), height), layout="constrained")
    axes = list(figure.subplots(1, count, squeeze=False, sharex=shared, sharey=shared)[0])
    for each in axes:
        each.spines[["top", "right"]].set_visible(False)
        each.grid(color="#E6E9ED", linewidth=0.6)
        each.set_axisbelow(True)
    return figure, axes
