"""Findings about simulated studies and about the claims. Each sentence is true whatever the results."""

from collections.abc import Callable
from typing import Any, NamedTuple

import polars as pl

from bagstudy import wording
from bagstudy.claims.rule import combined
from bagstudy.job import Job
from bagstudy.measures.case import Case
from bagstudy.measures.estimate import Estimate, Model
from bagstudy.measures.theory import FUNCTIONALS, MEASURES, exponent

EFFECTS = {-1: "helps", 0: "no clear effect", 1: "harms"}


class Effect(NamedTuple):
    """Of one bag on the excess error of its single model."""

    case: Case
    bag: Model
    comparisons: int

    @property
    def single(self) -> Estimate:
        return self.case.get(self.case.single(self.bag.learner), "excess_error")

    @property
    def bagged(self) -> Estimate:
        return self.case.get(self.bag, "excess_error")

    @property
    def word(self) -> str:
        return EFFECTS[wording.side(self.bagged - self.single, self.comparisons)]

    @property
    def change(self) -> Estimate:
        return self.case.get(self.bag, "excess_error_over_single") - 1

    @property
    def phrase(self) -> str:
        return wording.change(self.bagged, self.single, self.comparisons)


def effects(cases: list[Case]) -> list[Effect]:
    """For each problem and learner, with the bootstrap or the resample nearest to it."""
    bags = [(case, case.bag(job.learner)) for case in cases for job in case.jobs]
    return [Effect(case, bag, len(bags)) for case, bag in bags]


def best_resample(case: Case, learner: str) -> Effect:
    """The interval allows for having picked the lowest of all."""
    bags = [case.bag(learner, way) for way in case.job.resamples]
    return Effect(
        case, min(bags, key=lambda bag: case.get(bag, "excess_error").value), len(bags) * len(case.jobs)
    )


def best_against_best(case: Case) -> tuple[Model, Model, str]:
    """The lowest single model, the lowest bag, and how they compare, allowing for both picks."""
    singles = [case.single(job.learner) for job in case.jobs]
    bags = [case.bag(job.learner, way) for job in case.jobs for way in job.resamples]
    errors = {model: case.get(model, "excess_error") for model in singles + bags}
    single, bag = (min(models, key=lambda model: errors[model].value) for models in (singles, bags))
    return single, bag, wording.change(errors[bag], errors[single], len(singles) * len(bags))


def tally(all_effects: list[Effect]) -> str:
    words, total = [effect.word for effect in all_effects], len(all_effects)
    if total == 1:
        return {
            "helps": "Bagging helps.",
            "harms": "Bagging does harm.",
            "no clear effect": "No clear gain from bagging.",
        }[words[0]]
    helped = [-effect.change.value for effect in all_effects if effect.word == "helps"]
    share = "every one" if len(helped) == total else len(helped) or "none"
    text = f"Bagging clearly lowers the excess error in {share} of the {total} settings"
    if helped:
        text += ", by " + " to ".join(
            dict.fromkeys(wording.percent(end) for end in (min(helped), max(helped)))
        )
    if harmed := words.count("harms"):
        text += f", and clearly raises it in {harmed}"
    return f"{text}."


def versus_single(case: Case, model: Model, measure: str) -> str:
    return wording.change(case.get(model, measure), case.get(case.single(model.learner), measure))


def exponents(series: Callable[[str, str], list[Estimate]]) -> str:
    fitted = [exponent(series(name, measure)).value for name in FUNCTIONALS for measure in MEASURES]
    return f"{wording.number(min(fitted))} to {wording.number(max(fitted))}"


def floored(cases: list[Case]) -> list[str]:
    """The learners that predicted zero or less, where the deviance would be infinite."""
    found = (model for case in cases for model, measure in case.measures if measure == "share_floored")
    return list(dict.fromkeys(model.learner or model.kind for model in found))


def grouped_claims(ledger: pl.DataFrame) -> dict[str, dict[str, Any]]:
    """Each claim with its rows, and the verdict over the cases that its authors meant."""
    claims = {}
    for rows in (part.to_dicts() for part in ledger.partition_by("id")):
        verdicts = [row["verdict"] for row in rows if not row["extension"]]
        counts = [
            f"{verdict} in {verdicts.count(verdict)}"
            for verdict in dict.fromkeys(sorted(verdicts, reverse=True))
        ]
        claims[rows[0]["id"]] = rows[0] | {
            "rows": [row | {"difference": Estimate.known(row["estimate"], row["se"])} for row in rows],
            "verdict": combined("direction", verdicts),
            "split": f"{wording.listed(counts)} of {len(verdicts)} cases" if len(counts) > 1 else "",
        }
    return claims


def describe(job: Job) -> str:
    """A learner's settings, other than the defaults."""
    if "estimator" in job.settings:
        params = ", ".join(f"{name}={value!r}" for name, value in job.settings["params"].items())
        return f"{job.settings['estimator']}({params})"
    defaults = {"min_samples_split": 2, "min_samples_leaf": 1, "cp": 0, "shrink": 1}
    given = [f"{key} {value:g}" for key, value in job.settings.items() if value != defaults.get(key)]
    return f"a tree with {wording.listed(given)}" if given else "an unpruned tree"
