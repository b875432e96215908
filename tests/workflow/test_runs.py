"""Whole runs on real Snakemake: what is written, and what is redone after a change."""

import os
import re
import shutil
import sys
from pathlib import Path

import polars as pl
import pytest
from markupsafe import Markup
from running import (
    LINE,
    bagstudy,
    estimates,
    estimates_path,
    finished_rules,
    planned_rules,
    run_steps,
    tables_only,
    write_study,
)
from tables import NUMBERS, noise, study

from bagstudy.home import HOME
from bagstudy.pipeline import batches, layout
from bagstudy.starter import made_up_portfolio

pytestmark = pytest.mark.slow

SNAKEMAKE = [sys.executable, "-m", "snakemake"]
BATCH = dict.fromkeys(["simulate", "fit_single", "fit_bootstrap", "aggregate", "score"], 1)
PRESENT = {"claims": 1, "draw": 2, "collect_figures": 1, "render": 1}
STEP = {"step": {"family": "normal", "sd": 1, "mean": "IF(x > 0.5, 1, 0)"}}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first run")
    write_study(folder / "tiny", LINE)
    return folder, bagstudy(
        "--snakefile",
        HOME / "Snakefile",
        "--cores",
        2,
        "--config",
        "studies=tiny.yaml",
        command=SNAKEMAKE,
        cwd=folder,
    )


@pytest.fixture
def done(first_run, folder):
    """A copy of a folder in which the tiny study has run."""
    shutil.copytree(first_run[0], folder, dirs_exist_ok=True)


def would_run(*studies, **options):
    return planned_rules(bagstudy("run", *(studies or ["tiny.yaml"]), "--cores", 2, "--dry-run", **options))


def answer(output):
    """The paragraph before the one that says where the report is."""
    return output.split("\n\n")[-2]


def test_a_run_says_what_it_will_do_and_ends_with_the_report(first_run):
    folder, output = first_run
    assert output.index("tiny: 30 models in 6 replicates") < output.index("Job ")
    assert output.splitlines()[-1] == str(folder / layout.REPORT)
    page = Markup((folder / layout.REPORT).read_text(encoding="utf-8")).striptags()
    assert "95%" in answer(output)
    assert all(sentence in page for sentence in answer(output).splitlines())
    assert (folder / "reports/tiny.html").read_bytes() == (folder / layout.REPORT).read_bytes()
    assert finished_rules(output) == BATCH | PRESENT | {"compile_kernels": 1, "summarise": 1}
    assert set(estimates("tiny", folder)["format_version"]) == {2}
    assert {path.suffix for path in (folder / layout.FITS).glob("*/*")} == {".bags", ".scores"}


def test_a_deleted_report_is_all_that_is_rebuilt(done, first_run):
    before = layout.REPORT.read_bytes()
    layout.REPORT.unlink()
    assert finished_rules(bagstudy("run", "tiny.yaml", "--cores", 1, "--verbose")) == {"render": 1}
    assert layout.REPORT.read_bytes() == before
    Path("tiny.yaml").touch()
    output = bagstudy("run", "tiny.yaml", "--cores", 1, "--verbose")
    assert "Nothing to be done" in output
    assert answer(output) == answer(first_run[1])
    assert output.endswith("report.html\n")


def test_a_new_title_refits_nothing(done):
    write_study("tiny", LINE | {"title": "Another"})
    assert would_run() == {"render": 1}


def test_a_new_formula_or_seed_refits(done):
    assert would_run("tiny.yaml", "--config", "seed=7") == BATCH | PRESENT | {"summarise": 1}
    write_study("tiny", LINE | {"scenarios": {"line": STEP["step"]}})
    assert would_run() == BATCH | PRESENT | {"summarise": 1}


@pytest.mark.parametrize(
    ("file", "expected"),
    [
        ("reports/templates/simulated.html.j2", {"render": 1}),
        ("src/bagstudy/report/charts/style.py", {"draw": 2, "collect_figures": 1, "render": 1}),
        ("src/bagstudy/measures/simulated.py", PRESENT | {"summarise": 1}),
        ("src/bagstudy/tree/grower.py", BATCH | PRESENT | {"summarise": 1, "compile_kernels": 1}),
    ],
)
def test_edited_code_reruns_what_depends_on_it(done, folder, file, expected):
    for part in ("src", "scripts", "workflow", "config", "profiles", "reports/templates"):
        shutil.copytree(HOME / part, folder / "copy" / part, ignore=shutil.ignore_patterns("__pycache__"))
    for part in ("Snakefile", "environment.yml"):
        shutil.copy(HOME / part, folder / "copy")
    with (folder / "copy" / file).open("a") as edited:
        edited.write("\n")
    assert would_run(env=os.environ | {"PYTHONPATH": str(folder / "copy/src")}) == expected


def test_a_study_grows_by_its_new_work_alone_and_equals_a_fresh_run(done, tmp_path_factory, monkeypatch):
    grown = LINE | {"replicates": 9, "scenarios": LINE["scenarios"] | STEP}
    output = tables_only(write_study("tiny", grown), "--cores", 2)
    assert finished_rules(output)["fit_bootstrap"] == 2
    assert "line, n = 60, tree; replicates 7 to 9" in output
    grown |= {"learners": LINE["learners"] | {"stump": {"max_depth": 1}}}
    output = tables_only(write_study("tiny", grown), "--cores", 2)
    assert finished_rules(output)["fit_bootstrap"] == 2
    assert ", tree;" not in output
    written = estimates_path("tiny").read_bytes()
    monkeypatch.chdir(tmp_path_factory.mktemp("fresh"))
    run_steps({"tiny": grown}, seed=2020)
    assert estimates_path("tiny").read_bytes() == written


def test_nothing_stale_reaches_a_report_and_no_other_study_is_harmed(done):
    """Even without Snakemake's own records, as when results are copied from another machine."""
    kept = estimates_path("tiny").read_bytes()
    name = "$(touch pwned); ../../{escape}"
    other = LINE | {"scenarios": {name: STEP["step"], "removed": STEP["step"]}}
    tables_only(write_study("other", other), "--cores", 2)
    shutil.rmtree(".snakemake")
    (layout.FIGURES / "mine.png").write_text("a user's own")
    report = Path("reports/tiny.html").read_bytes()
    write_study("other", other | {"scenarios": {name: STEP["step"]}})
    output = bagstudy("run", "other.yaml", "--cores", 2, "--verbose")
    assert Path("reports/tiny.html").read_bytes() == report != Path("reports/other.html").read_bytes()
    assert "fit_bootstrap" not in finished_rules(output)
    assert set(estimates("other")["scenario"]) == {name}
    shown = layout.REPORT.read_text(encoding="utf-8") + " ".join(
        path.name for path in layout.FIGURES.iterdir()
    )
    assert "removed, n" not in shown
    assert "tiny-" not in shown
    assert "mine.png" in shown
    assert sorted(path.name for path in Path().iterdir()) == [
        ".snakemake",
        "other.yaml",
        "reports",
        "results",
        "tiny.yaml",
    ]
    assert estimates_path("tiny").read_bytes() == kept
    assert would_run() == {"claims": 1, "draw": 1, "collect_figures": 1, "render": 1}


def test_a_sweep_shares_its_jobs_and_is_not_redone_when_it_shrinks(done, tmp_path_factory, monkeypatch):
    def sweep(*depths):
        return LINE | {"learners": {f"depth{depth}": {"max_depth": depth} for depth in depths}}

    output = tables_only(write_study("tiny", sweep(*range(1, 13))), "--cores", 2)
    assert finished_rules(output) == dict.fromkeys(BATCH, 2) | {"summarise": 1}
    assert not finished_rules(tables_only("tiny.yaml", "--cores", 1))
    output = tables_only(write_study("tiny", sweep(9, 2, 3)), "--cores", 2)
    assert finished_rules(output) == {"summarise": 1}
    assert would_run("tiny.yaml", "--forceall")["fit_bootstrap"] == 2
    assert len(list(layout.FITS.glob("*/*.scores"))) == 2
    written = estimates_path("tiny").read_bytes()
    monkeypatch.chdir(tmp_path_factory.mktemp("apart"))
    monkeypatch.setattr(batches, "SHORTEST", 0)
    run_steps({"tiny": sweep(9, 2, 3)}, seed=2020)
    assert len(list(layout.FITS.glob("*/*.scores"))) == 3
    assert estimates_path("tiny").read_bytes() == written


def test_a_data_study_has_the_same_bytes_on_any_cores_and_follows_its_file(folder):
    data = {
        "path": "../table.csv",
        "family": "poisson",
        "response": "claims",
        "exposure": "exposure",
        "features": ["age", "region"],
    }
    Path("table.csv").write_bytes(made_up_portfolio(3000))
    for cores in "12":
        Path(cores).mkdir()
        write_study(f"{cores}/mine", {"data": data, "validation": {"folds": 2}, "bagging": {"trees": 5}})
        tables_only("mine.yaml", "--cores", cores, cwd=cores)
    for table in ("estimates.csv", "predictions.parquet", "answer.json"):
        assert Path("1/results/mine", table).read_bytes() == Path("2/results/mine", table).read_bytes()
    assert "fit_single" not in would_run("mine.yaml", cwd="1")
    pl.read_csv("table.csv").head(-1).write_csv("table.csv")
    assert {"read_table", "fit_single", "fit_bootstrap"} <= would_run("mine.yaml", cwd="1").keys()


def test_a_table_is_read_once(folder):
    """Every Python process of the run notes each reading."""
    Path("witness").mkdir()
    Path("witness/sitecustomize.py").write_text(
        "from bagstudy.sources.reading import coding\n"
        "def noted(*arguments, read=coding.read_dataset):\n"
        "    print('read', file=open('readings', 'a'), flush=True)\n"
        "    return read(*arguments)\n"
        "coding.read_dataset = noted\n"
    )
    path = write_study("mine", study(noise(60), NUMBERS, {"folds": 2}))
    options = {"env": os.environ | {"PYTHONPATH": str(folder / "witness")}}
    tables_only(path, "--cores", 2, **options)
    assert Path("readings").read_text() == "read\n"
    write_study("mine", study(noise(60), NUMBERS, {"folds": 2}, seed=5))
    assert "read_table" in would_run(path, **options)
    assert Path("readings").read_text() == "read\n"


def test_snakemakes_own_report_has_the_figures(done):
    bagstudy("run", "tiny.yaml", "--report", "snakemake.html")
    page = Path("snakemake.html").read_text(encoding="utf-8")
    assert "tiny-trees.svg" in page
    assert re.search(r'var categories = .*"tiny": ', page)
