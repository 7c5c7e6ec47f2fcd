"""The mirror's drug classes, from a drug's generic name."""

import re
import tomllib
from pathlib import Path

_CLASSES = {
    name: re.compile(rf"\b({'|'.join(ingredients)})\b", re.IGNORECASE)
    for name, ingredients in tomllib.loads(
        Path(__file__).with_suffix(".toml").read_text("utf-8")
    ).items()
}
# Timolol eye drops treat glaucoma, and diltiazem ointment a fissure.
_ACTS_LOCALLY = re.compile(r"ophthalm|\beye\b|topical|ointment|cream", re.IGNORECASE)
# Longer than any drug's name. The patterns are quadratic in the length of a word.
_LONGEST_NAME = 1_000


def drug_classes(name: str) -> list[str]:
    """A combined tablet may be in two."""
    name = name[:_LONGEST_NAME]
    if _ACTS_LOCALLY.search(name):
        return []
    return [drug_class for drug_class, pattern in _CLASSES.items() if pattern.search(name)]
