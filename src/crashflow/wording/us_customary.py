"""The project's own sentences in the units, terms and spelling of the United States."""

import re

FOOT_M, MILE_M = 0.3048, 1609.344
UNITS = {
    "m": ("ft", 1 / FOOT_M),
    "km": ("mi", 1000 / MILE_M),
    "m/s": ("ft/s", 1 / FOOT_M),
    "m²": ("sq ft", 1 / FOOT_M**2),
    "km²": ("sq mi", (1000 / MILE_M) ** 2),
}
"""By metric unit: the US unit, and how many of it make one."""
TERMS = {
    "junction": "intersection", "programme": "program", "kerb": "curb", "centre": "center",
    "colour": "color", "neighbour": "neighbor", "manoeuvre": "maneuver", "metre": "meter",
    "grey": "gray", "motorway": "freeway", "carriageway": "roadway", "footway": "sidewalk",
    "centred": "centered", "neighbouring": "neighboring", "penalised": "penalized",
    "autumn": "fall", "learnt": "learned", "labelled": "labeled", "travelling": "traveling",
}  # fmt: skip
_LITERAL = re.compile(r"(`[^`]*`|(?<!\w)'[^']*'(?!\w)|\S*(?:_|\w\.[a-z]|results/)\S*)")
"""Settings, quoted values and files' names."""
_UNIT = r"(m/s|k?m²?)"
_LENGTH = re.compile(
    rf"(?<![\w.,$£€])(\d[\d,]*(?:\.\d+)?)(?: to (\d[\d,]*(?:\.\d+)?))? {_UNIT}(?![\w/])"
)
HEADED_UNIT = re.compile(rf"\({_UNIT}\)$")
"""As in the header `Length (m)`."""
_MAY_BE_A_NAME = ("Centre", "Grey", "Junction", "Neighbour")
_TERM = re.compile(rf"\b(?:(an?) )?({'|'.join(TERMS)})(s?)\b(?-i:( [A-Z]))?", re.IGNORECASE)


def us_decimals(unit: str, decimals: int) -> int:
    """Return the decimals of a figure that has `decimals` in this metric `unit`."""
    return min(decimals, 1) if unit == "m" else decimals


def _size(text: str, unit: str) -> str:
    size = float(text.replace(",", "")) * UNITS[unit][1]
    decimals = us_decimals(unit, len(text.partition(".")[2])) or int(0 < size < 10)
    return f"{size:,.{decimals}f}"


def _length(match: re.Match) -> str:
    *sizes, unit = match.groups()
    return " to ".join(_size(size, unit) for size in sizes if size) + f" {UNITS[unit][0]}"


def _term(match: re.Match) -> str:
    article, term, plural, name_follows = match.groups("")
    word = TERMS[term.lower()]
    if not term.islower():
        # A capital marks a name, such as Centre Street, unless it only opens the sentence.
        before, after = match.string[: match.start(2)], match.string[match.end(3) :]
        stands_alone = term + plural in _MAY_BE_A_NAME and not re.match(r" (?!at )[a-z]", after)
        is_side = re.match(r" [AB]\b", after)
        if (
            (name_follows and not is_side)
            or stands_alone
            or not re.search(r"(^|[.;:+] | or )$", before)
        ):
            return match[0]
        word = word.capitalize()
    if article:
        article = article[0] + ("n " if word[0] in "aeiou" else " ")
    return f"{article}{word}{plural}{name_follows}"


def in_us_words(text: str) -> str:
    """Convert a text's lengths, areas and terms. Speed limits stay in their source's unit."""
    parts = _LITERAL.split(text)
    parts[::2] = [_TERM.sub(_term, _LENGTH.sub(_length, part)) for part in parts[::2]]
    return "".join(parts)
