"""One HTML file that needs nothing else."""

import itertools
from functools import partial
from typing import Any, NamedTuple

import jinja2
import polars as pl
import yaml
from latex2mathml.converter import convert
from markupsafe import Markup

from bagstudy import wording
from bagstudy.charts.drawn import Drawn
from bagstudy.charts.names import figure_name
from bagstudy.home import HOME
from bagstudy.measures import estimate
from bagstudy.measures.case import Case
from bagstudy.report import advice, findings, provenance


class Study(NamedTuple):
    name: str
    title: str
    part: str | None
    seed: int
    settings: dict[str, Any]
    cases: list[Case]
    figures: list[Drawn]

    @property
    def case(self) -> Case:
        return self.cases[0]

    @property
    def simulated(self) -> bool:
        return self.case.job.problem.simulated

    @property
    def anchor(self) -> str:
        return figure_name("study", self.name)

    def named(self, *kinds: str) -> list[Drawn]:
        """Its figures of these kinds, in the order of the kinds."""
        return [figure for kind in kinds for figure in self.figures if figure.name.split("-")[1] == kind]


def render(studies: list[Study], shared: list[Drawn], ledger: pl.DataFrame, theory: Any, script: str) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(HOME / "reports/templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.filters |= {
        "number": wording.number,
        "with_error": wording.with_error,
        "in_column": partial(wording.with_error, smallest=-8),
        "percent": wording.percent,
        "listed": wording.listed,
        "counted": wording.counted,
        "thousands": "{:,}".format,
        "yaml": lambda value: yaml.safe_dump(
            value, sort_keys=False, allow_unicode=True, default_flow_style=None, width=1000
        ),
    }
    environment.globals |= {
        "math": lambda latex: Markup(convert(latex)),
        "formula": lambda latex: Markup(f'<div class="formula">{convert(latex, display="block")}</div>'),
        "next_figure": itertools.count(1).__next__,
        "findings": findings,
        "advice": advice,
        "wording": wording,
        "models": estimate,
        "claims": findings.grouped_claims(ledger),
    }
    return environment.get_template("report.html.j2").render(
        studies=studies,
        parts={study.part: study for study in studies if study.part},
        own=[study for study in studies if not study.part],
        simulated_cases=[case for study in studies if study.simulated for case in study.cases],
        shared={figure.name: figure for figure in shared},
        functionals=theory and theory[0],
        bootstrap=theory and theory[1],
        versions=provenance.versions(),
        commit=provenance.commit(),
        vega=Markup(script.replace("</script", "<\\/script")),
    )
