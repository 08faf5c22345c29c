"""Which hotspots the report must not put forward for money."""

from collections.abc import Mapping
from typing import Any


def doubtful_hotspots(results: Mapping[str, Any]) -> set[str]:
    """Return the `place_id`s of the hotspots that no claim holds for, which could be chance."""
    if "hotspots/findings" not in results:
        return set()
    claims = results["hotspots/findings"].query("kind == 'claim'")
    return set(results["hotspots/hotspots"]["place_id"]).difference(*claims["place_ids"])
