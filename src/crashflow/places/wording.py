"""Phrases that the findings about places share."""

from crashflow.findings import Finding
from crashflow.places.positions import Located

NOTABLE_SHARE = 0.1


def position_name(longitude: float, latitude: float) -> str:
    north, east = "NS"[latitude < 0], "EW"[longitude < 0]
    return f"{abs(latitude):.4f}° {north}, {abs(longitude):.4f}° {east}"


def set_aside_finding(located: Located, evidence: str, may_lead: bool = True) -> list[Finding]:
    aside = len(located.set_aside)
    if not aside:
        return []
    total = aside + len(located.crashes)
    reasons = located.set_aside["reason"].value_counts()
    listed = "; ".join(f"{reason.lower()}: {count:,}" for reason, count in reasons.items())
    sentence = f"{aside:,} of {total:,} crashes ({aside / total:.1%}) are left out here ({listed})."
    notable = NOTABLE_SHARE < aside / total < 1
    return [Finding(sentence, evidence, aside, found=notable, headline=notable and may_lead)]
