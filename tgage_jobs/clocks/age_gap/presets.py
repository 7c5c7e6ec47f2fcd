"""What a fit may choose: the size of the network, its features, and who trains it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preset:
    """`layers` is the depth of the encoder, and of the decoder. `margin` is the paper's γ."""

    width: int
    layers: int
    heads: int
    hidden: int
    random_features: int
    batch: int
    learning_rate: float
    epochs: int
    patience: int
    margin: float
    # The fewest and the most. An epoch goes through a small cohort several times, or there would
    # be too few steps, and through a fresh sample of a large one, which bounds a fit's time.
    rows_an_epoch: tuple[int, int]


PRESETS = {
    "small": Preset(
        width=16,
        layers=1,
        heads=4,
        hidden=32,
        random_features=8,
        batch=500,
        learning_rate=1e-2,
        epochs=15,
        patience=5,
        margin=0.75,
        rows_an_epoch=(5_000, 15_000),
    ),
    "paper": Preset(
        width=128,
        layers=3,
        heads=4,
        hidden=1024,
        random_features=64,
        batch=2000,
        learning_rate=1e-3,
        epochs=1000,
        patience=100,
        margin=0.75,
        rows_an_epoch=(1, 100_000),
    ),
}
FEATURE_SETS = ("base", "morbidity", "entire")
POPULATIONS = ("normal", "normal_and_predisease", "entire", "without_outliers")


@dataclass(frozen=True)
class Choices:
    """The defaults for features and population are those that did best in the paper."""

    preset: str = "small"
    features: str = "entire"
    population: str = "entire"


def asked_for(preset: str | None, features: str | None, population: str | None) -> dict[str, str]:
    """The fields of `Choices` that a command or a form was given."""
    given = {"preset": preset, "features": features, "population": population}
    return {name: value for name, value in given.items() if value}
