"""The sentences with which the risk forecast reports."""

from collections.abc import Mapping

import pandas as pd

from crashflow.findings import Finding
from crashflow.intervals import Z_95
from crashflow.quantities import counted


def _day(date: pd.Timestamp) -> str:
    return f"{date.day} {date:%B %Y}"


def risk_findings(tables: Mapping[str, pd.DataFrame], hotspots: pd.DataFrame) -> list[Finding]:
    summary, forecast = tables["summary"].iloc[0], tables["forecast"]
    saving = tables["comparisons"].set_index(["baseline", "metric"]).loc["profile", "log_loss"]
    metrics = tables["metrics"].set_index(["model", "split", "metric"])["value"]
    expected, observed = summary["expected"], int(summary["observed"])
    margin = Z_95 * expected**0.5
    miss = ""
    if abs(expected - observed) > margin:
        side = "low" if expected < observed else "high"
        miss = f" It was {abs(expected / observed - 1):.0%} too {side}, more than chance explains."
    verdict = "did no better than"
    if saving["low"] > 0 or saving["high"] < 0:
        verdict = "did better than" if saving["low"] > 0 else "did worse than"
    peak = forecast.loc[forecast["expected"].idxmax()]
    name = hotspots.set_index("hotspot_id")["name"][peak["hotspot_id"]]
    return [
        Finding(
            f"Tested on {_day(summary['test_from'])} to {_day(summary['test_to'])}, which it had "
            f"not seen, the forecast expected {counted(expected, 'crash')} at "
            f"{counted(summary['hotspots'], 'hotspot')}, and {observed:,} happened." + miss,
            "risk-days",
            observed,
            f"Chance alone allows {max(expected - margin, 0):,.0f} to {expected + margin:,.0f}",
            headline=True,
        ),
        Finding(
            f"It ranked an hour with a crash above one without "
            f"{metrics[summary['model'], 'test', 'roc_auc']:.0%} of the time, and {verdict} each "
            "hotspot's own rate times the usual weekly pattern.",
            "risk-metrics",
            observed,
            f"Log loss saved {saving['lead']:.2%}, 95% interval {saving['low']:.2%} to "
            f"{saving['high']:.2%}",
        ),
        Finding(
            f"The riskiest hour forecast is {peak['hour']:02d}:00 on {peak['date']:%A} "
            f"{_day(peak['date'])} at {name}: a 1 in {1 / peak['probability']:,.0f} chance of a "
            f"crash, {peak['times_usual']:.1f} times its usual.",
            "risk-map",
        ),
    ]
