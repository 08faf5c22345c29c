"""The part of a severity section that holds its regressions: odds ratios, and the logits."""

from typing import Any

import pandas as pd

from crashflow.report.builder import CohortBuilder, pick
from crashflow.report.charts.severity import odds_chart
from crashflow.wording.gate import ERROR_BUDGET
from crashflow.wording.labels import readable
from crashflow.wording.models import adjustment_phrase, outcome_phrase

MOST_ODDS_DRAWN = 30
METHODS = {
    "maximum_likelihood": "by maximum likelihood",
    "firth": "with Firth’s correction for sparse data",
}
ODDS_COLUMNS = (
    "variable level reference per rows cases odds_ratio low high lower_by p_value p_adjusted "
    "crude_odds_ratio together_with note"
)


class Regressions(CohortBuilder):
    headers = {
        "p_adjusted": ("Adjusted p", "p"), "odds_ratio": ("Odds ratio", ".2f"),
        "crude_odds_ratio": ("Crude odds ratio", ".2f"), "per": ("Per", ",g"),
        "lower_by": ("Odds lower by", ".0%"),
        "known": ("Known in the class", ".0%"), "known_against": ("Known in the milder", ".0%"),
        "error": "Standard error", "mcfadden_r2": "McFadden’s R²", "aic": ("AIC", ",.1f"),
        "bic": ("BIC", ",.1f"), "log_likelihood": ("Log likelihood", ",.1f"),
        "null_log_likelihood": ("With constants only", ",.1f"),
    }  # fmt: skip

    def _term_name(self, term: Any) -> str:
        variable = self.labels.variable(term.variable)
        if pd.isna(term.level):
            return f"{variable}: each further {term.per:,g}"
        level, usual = (self.labels.level(term.variable, n) for n in (term.level, term.reference))
        if pd.notna(term.together_with):
            level += f", with its {self.labels.variable(term.together_with).lower()}"
        return f"{variable}: {level} (against {usual})"

    def _clearest(self, terms: pd.DataFrame) -> pd.DataFrame:
        is_sure = terms["p_adjusted"] <= ERROR_BUDGET["odds_ratios"] / len(self.study.cohorts)
        terms = terms.assign(value=terms["odds_ratio"], sure=is_sure)
        if is_sure.any():
            terms = terms[terms["variable"].isin(terms.loc[is_sure, "variable"])]
        terms = terms[terms["z"].abs().rank(ascending=False, method="first") <= MOST_ODDS_DRAWN]
        strength = terms["z"].abs().groupby(terms["variable"]).transform("max")
        terms = terms.loc[strength.sort_values(ascending=False, kind="stable").index]
        return terms.assign(name=list(map(self._term_name, terms.itertuples())))

    def odds(self, class_labels: dict[str, str]) -> None:
        """Add the odds ratios, what they allow for, and how evenly each variable is recorded."""
        odds = self.read("odds_ratios")
        self.heading("What goes with severity, and how strongly", "odds")
        self.note(
            f"These figures compare {self.noun} in recorded crashes. They do not say how likely a "
            "crash is, and they show association rather than cause."
        )
        for number, fit in enumerate(self.read("odds_fits").itertuples(), 1):
            terms = odds[(odds["outcome"] == fit.outcome) & (odds["note"] == "")]
            if terms.empty:
                continue
            worse, milder = (outcome_phrase(class_labels[n]) for n in (fit.outcome, fit.against))
            self.figure(
                f"odds-{number}",
                f"The odds of {worse}, rather than {milder}",
                odds_chart(self._clearest(terms)),
                "The clearest terms, with 95% intervals. Grey ones could be chance, given how many "
                f"were estimated. They are of one logistic regression on {fit.rows:,} {self.noun}, "
                f"fitted {METHODS[fit.method]}. It holds "
                f"{adjustment_phrase(fit.adjusted_for, self.labels)}, each in its finest form.",
            )
        caption = (
            "Errors are clustered by crash, and p is adjusted by Holm’s method. Cases are the rows "
            "in the more severe class. A term with a note is no finding, whatever its p."
        )
        pair = "outcome against " if len(class_labels) > 2 else ""
        partners = odds["together_with"].map(self.labels.variable, na_action="ignore")
        lower_by = (1 - odds["odds_ratio"]).where(odds["odds_ratio"] < 1)
        table = pick(odds.assign(together_with=partners, lower_by=lower_by), pair + ODDS_COLUMNS)
        self.table(
            "odds-table",
            "All the odds ratios",
            table,
            caption,
            folded=True,
            page_rows=1000,
            headers={"low": ("95% from", ".2f"), "high": ("95% to", ".2f")},
        )
        recording = pick(self.read("recording"), pair + "variable known known_against doubt")
        caption = "Years that lack a variable are not counted. One in doubt gives no finding."
        title = "How often each variable is known, by severity"
        self.table("recording", title, recording, caption, folded=True)

    def logits(self) -> None:
        """Add the ordered and the multinomial logit, or the binary one."""
        fits = self.read("logit_fits")
        if fits.empty:
            return
        self.heading(f"{readable(' and '.join(fits['model']))} logit", "logits")
        grades = ", ".join(f"“{grade}”" for grade in fits["grades"][0])
        self.text(
            f"These are further fits, of the grades {grades}. "
            "They hold the year, and each variable in one plain form, so they differ a little from "
            "the odds ratios. Their errors are clustered by crash. Their p is not adjusted for the "
            "number of terms, and the odds ratios’ notes apply to them too."
        )
        tables = {
            "logit_fits": ("How well each fits", "The lower AIC or BIC is the better fit."),
            "logit_terms": (
                "Coefficients",
                "In log odds. A positive one of the ordered logit goes with a worse outcome, and "
                "its constants are for a grade or a worse one. The others are against the mildest "
                "grade. One that the rows leave open is blank.",
            ),
            "marginal_effects": (
                "Average marginal effects",
                "The mean change in each grade’s probability, from the reference to the level, or "
                "for one step of a number.",
            ),
        }
        words, self.words = self.words, {"model": readable}
        for name, (title, caption) in tables.items():
            table = self.read(name).drop(columns="grades", errors="ignore")
            self.table(name.replace("_", "-"), title, table, caption, folded=name != "logit_fits")
        self.words = words
