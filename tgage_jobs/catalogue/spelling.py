"""One spelling for each code and unit, so that the catalogue need not list them all."""

import re
import unicodedata

_LOINC = re.compile(r"\d+-\d")

# Applied in order, to a unit in lower case with no spaces or brackets.
_UNIT_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"μ|micro|mc(?=mol|l$|kat)", "u"),
        (r"lit(er|re)s?", "l"),
        (r"per(?!cent)", "/"),
        (r"/(mm\^?3|cumm|cmm)$", "/ul"),
        (r"^[x×*]?10(?:\*\*|[*^e])?(3|6|9|12)(?:cells)?/", r"10*\1/"),
        (r"^(k|th|thou|thous|thousands?|[x×]?1000)/", "10*3/"),
        (r"^(m|mil|mill|millions?)/ul$", "10*6/ul"),
        (r"^(cells?|#|1|beats?|b)/", "/"),
        (r"^(bpm|/minute)$", "/min"),
        (r"^(iu|units?)/", "u/"),
        (r"^(gm|grams?)/", "g/"),
        (r"^(lbs?|pounds?|#)$", "lb_av"),
        (r'^(in|ins|inch|inches|")$', "in_i"),
        (r"^(kgs|kilos?|kilograms?)$", "kg"),
        (r"^centimet(er|re)s?$", "cm"),
        (r"^met(er|re)s?$", "m"),
        (r"^kg/m(\^|\*\*?)2$", "kg/m2"),
        (r"^(percent|pct)$", "%"),
    )
]


def code_key(code: str) -> str:
    """A LOINC code as it is; a name without its case, spaces and punctuation."""
    code = unicodedata.normalize("NFKC", code).casefold().strip()
    if _LOINC.fullmatch(code):
        return code
    # A count and a percentage of the same cells differ by this one sign.
    return re.sub(r"[^\w#]|_", "", code.replace("%", "percent"))


def unit_key(unit: str) -> str:
    """The same text for `K/uL`, `x10E3/µL` and `10*3/uL`. Empty where no unit is given."""
    key = unicodedata.normalize("NFKC", unit).casefold()
    key = re.sub(r"\{[^{}]*\}|[\s\[\]()]", "", key).rstrip(".")
    for pattern, replacement in _UNIT_REWRITES:
        key = pattern.sub(replacement, key)
    return key
