"""bagstudy replaces and deletes only what it wrote, and says so before any job starts."""

import re
import shutil
from pathlib import Path

import pytest
from running import LINE, plan, run_steps, shipped, write_study
from tables import NUMBERS, noise, study

from bagstudy.errors import StudyError
from bagstudy.home import HOME
from bagstudy.pipeline import gather_step, layout, progress

FIXED_NAMES = [
    "reports/report.html",
    "reports/study.html",
    "results/claims.csv",
    "results/comparisons.csv",
    "results/study/estimates.csv",
    "results/study/predictions.parquet",
    "results/study/answer.json",
    str(layout.model("study")),
    str(layout.workbook("study")),
]
OF_THE_DOCUMENTS = ["results/functionals.csv", "results/bootstrap.csv", "results/stumps/estimates.csv"]
FIGURE = layout.FIGURES / "study-trees.csv"


def put(path, content=b"x,z,y\n1,2,3\n"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_bytes(content)


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def assert_refused(message, *studies):
    before = files()
    with pytest.raises(StudyError, match=message):
        plan(*(studies or ["study.yaml"])).prepare()
    assert files() == before


def collect_figures():
    (planned := plan("study.yaml")).prepare()
    gather_step.collect_figures(planned.keys["collect_figures", layout.OVERVIEW])
    return progress.announcement(planned)


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("owned"))
        run_steps({"study": study(noise(60), NUMBERS | {"features": ["x"]})}, report=True)
    return folder


@pytest.fixture
def done(first_run, folder):
    shutil.copytree(first_run, folder, dirs_exist_ok=True)


def test_every_file_that_a_run_leaves_is_checked_beforehand(done):
    visible = {path for path in files() if not any(part.startswith(".") for part in path.parts)}
    fixed = {path for path in visible if path.parent not in (Path(), layout.FIGURES)}
    assert fixed == set(plan("study.yaml").outputs()) >= set(map(Path, FIXED_NAMES))


@pytest.mark.parametrize("path", FIXED_NAMES + OF_THE_DOCUMENTS)
def test_a_users_file_under_the_name_of_an_output_is_kept(folder, path):
    studies = write_study("study", study(noise(60), NUMBERS)), write_study("stumps", shipped("stumps"))
    put(path)
    assert_refused(f"replace {path}, but bagstudy did not write it", *studies)


@pytest.mark.parametrize("path", ["results", "reports", "results/study", "reports/figures", "results/.work"])
def test_a_users_file_under_the_name_of_a_folder_is_kept(folder, path):
    write_study("study", LINE)
    put(path)
    assert_refused(f"replace {re.escape(path)},")


def test_each_study_keeps_a_report_of_its_own_whatever_its_name(folder):
    put("reports/templates/mine.j2")
    names = {"Report": "studies/Report.html", "figures": "figures.html", "templates": "templates.html"}
    run_steps({name: LINE | {"title": f"All about {name}"} for name in names}, report=True)
    for name, path in names.items():
        page = Path("reports", path).read_text(encoding="utf-8")
        assert [other for other in names if f"All about {other}" in page] == [name]
        assert f"All about {name}" in layout.REPORT.read_text(encoding="utf-8")
    assert Path("reports/templates/mine.j2").exists()


def test_a_link_is_not_written_through(folder):
    write_study("study", LINE)
    Path("results").mkdir()
    layout.CLAIMS.symlink_to("../elsewhere.csv")
    assert_refused(r"replace results/claims\.csv")


@pytest.mark.parametrize("path", FIXED_NAMES)
def test_an_edited_result_is_kept(done, path):
    put(path, Path(path).read_bytes() + b"\nmy note")
    assert_refused(f"replace {path}, .* changed since")


@pytest.mark.parametrize("deleted", ["results/.work", "results", "reports"])
def test_its_own_files_are_known_after_a_deletion(done, deleted):
    shutil.rmtree(deleted)
    planned = plan("study.yaml")
    planned.prepare()
    assert list(planned.kept_figures()) == []


def test_a_users_figures_are_kept_and_the_run_says_so(done):
    theirs = [FIGURE, layout.FIGURES / "study-comparison.svg", layout.FIGURES / "mine.png"]
    shutil.rmtree(layout.FIGURES)
    for path in theirs[1:]:
        put(path, b"mine")
    collect_figures()
    assert FIGURE.read_text().startswith("Series,")
    put(FIGURE, b"mine")
    said = collect_figures()
    assert [path.read_bytes() for path in theirs] == [b"mine"] * 3
    assert [str(path) in said for path in theirs] == [True, True, False]


def test_the_users_table_is_kept_where_claims_would_go(folder):
    put(layout.CLAIMS, noise(60).write_csv().encode())
    write_study("study", {"data": NUMBERS | {"path": "results/claims.csv"}})
    assert_refused(r"replace results/claims\.csv, but a study reads it")


@pytest.mark.parametrize(
    ("reader", "path", "response", "feature"),
    [
        ("study", "results/study/predictions.parquet", "chosen_bag", "constant"),
        ("study", "results/../results/study/estimates.csv", "train_size", "measure"),
        ("other", "results/study/predictions.parquet", "chosen_bag", "constant"),
        ("other", str(FIGURE), "Gain over a constant", "Series"),
    ],
)
def test_an_output_that_a_study_reads_is_kept(done, reader, path, response, feature):
    """Also where the run would only delete it: a simulation has no predictions, and old figures go."""
    data = {"path": path, "family": "normal", "response": response, "features": [feature]}
    studies = {"study": LINE} | {reader: {"data": data}}
    assert_refused("but a study reads it", *(write_study(*named) for named in studies.items()))


def test_another_studys_predictions_can_be_read(done):
    data = {"path": "results/study/predictions.parquet", "response": "chosen_bag", "features": ["constant"]}
    planned = plan(write_study("other", {"data": NUMBERS | data}))
    planned.prepare()
    assert planned.studies["other"].source.shape.rows == 60


def test_a_simulation_removes_only_its_namesakes_own_predictions(done):
    put(layout.answer("study"), b"mine")
    run_steps({"study": LINE})
    assert not layout.predictions("study").exists()
    assert layout.answer("study").read_bytes() == b"mine"


def test_a_folder_of_the_first_release_is_taken_over(folder):
    """That release left no receipts, but a list of its figures."""
    released, columns = (
        HOME / "tests/released/1",
        b"id,case,verdict,estimate,se,lower,upper,margin,comparison,",
    )
    old = {
        layout.estimates("study"): (released / "table-estimates.csv").read_bytes(),
        layout.predictions("study"): (released / "table-predictions.parquet").read_bytes(),
        layout.CLAIMS: columns + b"kind,comparisons,extension,claim,source,figure,note,format_version\n",
        layout.COMPARISONS: columns + b"format_version\n",
        layout.REPORT: b'<html><p class="kicker">bagstudy report</p></html>',
        FIGURE: b"old",
        layout.FIGURES / "study-stability.svg": b"old",
        layout.FIGURES / ".written": b"study-trees.csv\nstudy-stability.svg",
    }
    for path, content in (old | {layout.FIGURES / "study-mine.svg": b"mine"}).items():
        put(path, content)
    run_steps({"study": study(noise(60), NUMBERS | {"features": ["x"]})}, report=True)
    now = files()
    assert [path for path, content in old.items() if now.get(path) == content] == [
        layout.CLAIMS,  # both are still empty
        layout.COMPARISONS,
    ]
    assert layout.FIGURES / "study-stability.svg" not in now
    assert now[layout.FIGURES / "study-mine.svg"] == b"mine"
