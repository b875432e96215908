"""A table's answer as `answer.json`, for programs."""

import json
import math
from dataclasses import asdict
from typing import Any

from bagstudy.learners.named_estimator import NamedEstimator
from bagstudy.learners.trees import Tree
from bagstudy.measures.answer import answer, edges
from bagstudy.measures.case import TableCase
from bagstudy.measures.choices import Choice
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.models import Model
from bagstudy.result_tables import FORMAT_VERSION, SIGNIFICANT_DIGITS


def answer_file(case: TableCase) -> bytes:
    found = answer(case)
    content = {
        "verdict": found.verdict.word,
        "marginal": found.verdict.is_marginal,
        "best": found.best.name,
        "difference": _numbers(found.verdict.difference),
        "single": _choice(case, case.choices.single),
        "bag": _choice(case, case.choices.bag),
        "beat_the_bag": [standing.name for standing in found.ahead],
        "gain_over_constant": {standing.name: _numbers(standing.gain) for standing in found.standings},
        "drift": [drift.period or "holdout" for drift in case.drifts],
        "format_version": FORMAT_VERSION,
    }
    return (json.dumps(content, indent=2, ensure_ascii=False) + "\n").encode()


def _numbers(estimate: Estimate) -> dict[str, float | None]:
    values = zip(
        ("estimate", "se", "lower", "upper"), (estimate.value, estimate.se, *estimate.interval()), strict=True
    )
    return {
        key: float(f"{value:.{SIGNIFICANT_DIGITS}g}") if math.isfinite(value) else None
        for key, value in values
    }


def _choice(case: TableCase, choice: Choice) -> dict[str, Any]:
    learner, settings = case.learner_of(choice.model), {}
    if isinstance(learner, Tree):
        settings = {
            key: value for key, value in asdict(learner.settings).items() if key not in ("family", "power")
        }
    elif isinstance(learner, NamedEstimator):
        settings = {"estimator": learner.path, "params": learner.params}
    return _named(choice.model) | {
        "settings": settings,
        "at_edge": [] if case.is_search else [edge.setting for edge in edges(case, choice)],
        "tied": [_named(model) for model in choice.tied],
    }


def _named(model: Model) -> dict[str, Any]:
    bag = model.resample._asdict() | {"trees": model.trees} if model.resample else {}
    return {"learner": model.learner} | bag
