"""The JavaScript that draws the charts in the page."""

import altair as alt
import vl_convert

VEGA_LITE_VERSION = ".".join(alt.SCHEMA_VERSION.lstrip("v").split(".")[:2])


def chart_library() -> str:
    """Return the script that draws the charts offline, as `vegaEmbed`."""
    return vl_convert.javascript_bundle(vl_version=VEGA_LITE_VERSION)  # type: ignore[call-arg]
