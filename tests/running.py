"""Two ways to run studies in tests: the steps in this process, and real Snakemake."""

import importlib
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import polars as pl
import yaml

from bagstudy import storage
from bagstudy.home import HOME, PACKAGE
from bagstudy.pipeline import keys, layout
from bagstudy.pipeline.plan import Plan
from bagstudy.pipeline.study_plan import FIT_RULES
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
    """A change of `replicates` also holds for the learners that have their own."""
    study = syntax.parse((HOME / f"config/studies/{name}.yaml").read_bytes())
    for learner in study["learners"].values() if "replicates" in changes else ():
        learner.pop("replicates", None)
    return study | changes


def plan(*paths, seed=1, cores=1):
    return Plan({"studies": [str(path) for path in paths], "seed": seed}, lambda: cores)


def run_steps(studies, seed=1, report=False, rules=()):
    """Runs the studies, given by name, in the current folder, and any more `rules`. Returns their cases."""
    planned = plan(*(write_study(name, study) for name, study in studies.items()), seed=seed)
    planned.prepare()
    for rule, *arguments in steps(planned, report, rules):
        if rule == "draw":
            shutil.rmtree(layout.figures(planned.specs[arguments[0]].study), ignore_errors=True)
        module = re.search(r'run\("([\w.]+)"', keys.script(rule).read_text())[1]
        getattr(importlib.import_module(module), rule)(*arguments)
    return {name: storage.load(layout.summary(name)) for name in studies}


def run_case(study, seed=1):
    return run_steps({"study": study}, seed)["study"][0]


def steps(planned, report=True, rules=()):
    """Each job of a run as its rule and arguments, in an order that works."""
    for study in planned.studies.values():
        yield from (("read_table", key) for key, source in study.rows.items() if source.is_shared)
        for batch in planned.schedules[study.name].batches:
            fitting = ["simulate"] * (not planned.spec(batch).shared) + FIT_RULES
            yield from ((rule, batch.key, layout.batch_name(batch.units)) for rule in fitting)
    last = ["fit_model", "write_workbook", "theory", "claims", "draw", "collect_figures", "render"]
    for wanted in ["summarise", *(last if report else rules)]:
        yield from ((rule, key) for (rule, _), key in planned.keys.items() if rule == wanted)


def levels(dataset):
    return {column.name: column.levels for column in dataset.encoding.columns if column.levels}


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
    return bagstudy("run", *arguments, "--verbose", "--until", "summarise", "summarise_data", **options)


def finished_rules(output):
    rules = Counter(re.findall(r"Finished jobid: \d+ \(Rule: (\w+)\)", output))
    return {rule: count for rule, count in rules.items() if rule not in ("all", "stamp")}


def planned_rules(output):
    """From a dry run's table of jobs."""
    rules = re.findall(r"^([a-z_]+) +(\d+)$", output, flags=re.MULTILINE)
    return {rule: int(count) for rule, count in rules if rule not in ("all", "stamp", "total")}


def with_modules_from(folder):
    """Variables under which a run finds this folder's modules first, and the same bagstudy as the tests."""
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(folder), str(PACKAGE.parent)])}


def without_activation():
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | {"PATH": os.defpath}
