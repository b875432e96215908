"""One HTML file that needs nothing else."""

from functools import partial
from typing import Any, NamedTuple

import jinja2
import yaml
from latex2mathml.converter import convert
from markupsafe import Markup

from bagstudy.home import HOME
from bagstudy.measures import contests, effects, models
from bagstudy.measures.answer import answer, gain
from bagstudy.measures.case import Case, SimulatedCase, TableCase
from bagstudy.measures.estimate import Change
from bagstudy.report import (
    advice,
    chosen_settings,
    findings,
    labels,
    markup,
    provenance,
    simulated_findings,
    wording,
)
from bagstudy.report.charts.drawn import Drawn
from bagstudy.report.charts.names import figure_name
from bagstudy.report.gains import Gains
from bagstudy.scoring.model_record import ModelRecord
from bagstudy.study.schema import TREE_KEYS, Study

TEMPLATES = HOME / "reports/templates"
CHAPTER_TEMPLATES = {SimulatedCase: "simulated.html.j2", TableCase: "data.html.j2"}


class Chapter(NamedTuple):
    """A study as the report presents it."""

    name: str
    seed: int
    study: Study
    cases: list[Case]
    figures: list[Drawn]
    model: ModelRecord | None = None  # of a study of a table

    @property
    def title(self) -> str:
        return self.study.title or self.name

    @property
    def case(self) -> Case:
        return self.cases[0]

    @property
    def template(self) -> str:
        return CHAPTER_TEMPLATES[type(self.case)]

    @property
    def simulated(self) -> bool:
        return self.case.source.has_truth

    @property
    def settings(self) -> dict[str, Any]:
        """Every key that its results depend on, defaults included."""
        keys = self.study.model_dump(mode="json", exclude_none=True, exclude={"title", "reproduces"})
        for name, spec in (self.study.learners or {}).items():
            shown = spec.model_dump(exclude=set(TREE_KEYS) if spec.estimator else {"estimator", "params"})
            keys["learners"][name] = {k: v for k, v in shown.items() if (k, v) != ("replicates", None)}
        keys["bagging"] = {
            "trees": self.case.bagging.trees,
            "resamples": [r._asdict() for r in self.case.bagging.resamples],
        }
        return keys

    @property
    def anchor(self) -> str:
        return figure_name("study", self.name)

    def named(self, *kinds: str) -> list[Drawn]:
        """Its figures of these kinds, in the order of the kinds."""
        return [figure for kind in kinds for figure in self.figures if figure.name.split("-")[1] == kind]


def render(studies: list[Chapter], shared: list[Drawn], more: dict[str, Any]) -> str:
    """`more` holds what further templates need: those of the two documents."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.filters |= {
        "number": wording.number,
        "with_error": wording.with_error,
        "in_column": partial(wording.with_error, smallest=-8),
        "promoted": markup.promoted,
        "percent": wording.percent,
        "capitalised": wording.capitalised,
        "listed": wording.listed,
        "counted": wording.counted,
        "thousands": "{:,}".format,
        "yaml": lambda value: yaml.safe_dump(
            value, sort_keys=False, allow_unicode=True, default_flow_style=None, width=1000
        ),
    }
    environment.globals |= {
        "math": lambda latex: Markup(convert(latex)),
        "formula": _formula,
        "findings": findings,
        "simulation": simulated_findings,
        "contests": contests,
        "advice": advice,
        "wording": wording,
        "effects": effects,
        "answer": answer,
        "gain": gain,
        "gains_of": Gains.of,
        "chosen_settings": chosen_settings,
        "labels": labels,
        "models": models,
        "compare": lambda new, old: wording.change(Change.between(new, old)),
        "documents": (),
        "claims": {},
    } | more
    html = environment.get_template("report.html.j2").render(
        studies=studies,
        own=[chapter for chapter in studies if not chapter.study.reproduces],
        simulated_cases=[case for chapter in studies if chapter.simulated for case in chapter.cases],
        shared={figure.name: figure for figure in shared},
        versions=provenance.versions(),
        commit=provenance.commit(),
    )
    return markup.numbered(html)


def _formula(*parts: str) -> Markup:
    """On a narrow screen it breaks between its parts."""
    pieces = "".join(convert(part, display="block") for part in parts)
    return Markup(f'<div class="formula">{pieces}</div>')
