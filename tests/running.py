"""Two ways to run studies in tests: the steps in this process, and real Snakemake."""

import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import polars as pl
import yaml

from bagstudy import storage
from bagstudy.home import HOME
from bagstudy.pipeline import fit_steps, housekeeping, layout, measure_steps, report_steps, source_steps
from bagstudy.pipeline.plan import Plan
from bagstudy.study import syntax

BAGSTUDY = [str(Path(sys.executable).with_name("bagstudy"))]
LINE = {
    "features": {"x": {"uniform": [0, 1]}},
    "scenarios": {"line": {"family": "normal", "sd": 1, "mean": "x"}},
    "train_sizes": [60],
    "infinite_size": 2000,
    "replicates": 6,
    "learners": {"tree": {"max_depth": 2}},
    "bagging": {"trees": 4},
}


def write_study(name, study):
    path = Path(f"{name}.yaml")
    path.write_text(yaml.safe_dump(study, sort_keys=False, allow_unicode=True), encoding="utf-8")
    return path


def shipped(name, **changes):
    return syntax.parse((HOME / f"config/studies/{name}.yaml").read_bytes()) | changes


def plan(*paths, seed=1, cores=1):
    return Plan({"studies": [str(path) for path in paths], "seed": seed}, Path(), lambda: cores)


def run_steps(studies, seed=1, report=False):
    """Runs the studies, given by name, in the current folder. Returns each one's cases."""
    planned = plan(*(write_study(name, study) for name, study in studies.items()), seed=seed)
    housekeeping.write_specs(planned)
    for key in planned.tables:
        source_steps.read_table(key, layout.TABLES / key)
    for job, batches in planned.batches.items():
        for units in batches:
            _run_batch(planned, job, units)
    for name in studies:
        measure_steps.summarise(planned.keys["summarise", name], layout.summary(name), estimates_path(name))
    if report:
        _present(planned)
    return {name: storage.load(layout.summary(name)) for name in studies}


def run_case(study, seed=1):
    return run_steps({"study": study}, seed)["study"][0]


def _run_batch(planned, job, units):
    batch, table = layout.batch_name(units), planned.owner[job].table
    rows, single, members, bags, scores = (
        layout.batch_file(job, units, kind) for kind in ("samples", "single", "members", "bags", "scores")
    )
    if table:
        rows = layout.TABLES / table[0]
    else:
        source_steps.simulate(job, batch, rows)
    fit_steps.fit_single(job, batch, single, rows)
    fitted = [single]
    if planned.cost(job).job.resamples:
        fit_steps.fit_bootstrap(job, batch, members, rows)
        fitted.append(members)
    fit_steps.aggregate(job, batch, bags, rows, *fitted)
    fit_steps.score(job, batch, scores, rows, *fitted)


def _present(planned):
    keys, whole = planned.keys, layout.OVERVIEW
    if planned.parts:
        measure_steps.theory(
            keys["theory", whole], layout.THEORY, Path("functionals.csv"), Path("bootstrap.csv")
        )
    report_steps.claims(keys["claims", whole], layout.LEDGER, layout.CLAIMS, Path("comparisons.csv"))
    for name in [whole, *planned.studies]:
        report_steps.draw(keys["draw", name], layout.figures(name))
    report_steps.collect_figures(layout.FIGURES_DONE, *map(layout.figures, [whole, *planned.studies]))
    report_steps.render(keys["render", whole], layout.REPORT)


def estimates_path(name):
    return layout.RESULTS / name / "estimates.csv"


def estimates(name, folder=Path()):
    return pl.read_csv(folder / estimates_path(name), infer_schema_length=None)


def bagstudy(*arguments, command=BAGSTUDY, fails=False, **options):
    """The command's output, both streams in the order of their writing."""
    words = [*command, *map(str, arguments)]
    done = subprocess.run(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=900, **options
    )
    assert bool(done.returncode) == fails, done.stdout
    return done.stdout


def tables_only(*arguments, **options):
    """A real run that stops before the figures."""
    return bagstudy("run", *arguments, "--until", "summarise", "summarise_data", **options)


def finished_rules(output):
    rules = Counter(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", output))
    return {rule: count for rule, count in rules.items() if rule not in ("all", "stamp")}


def planned_rules(output):
    """From a dry run's table of jobs."""
    rules = re.findall(r"^([a-z_]+) +(\d+)$", output, flags=re.MULTILINE)
    return {rule: int(count) for rule, count in rules if rule not in ("all", "stamp", "total")}


def without_activation():
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | {"PATH": os.defpath}
