import json
from pathlib import Path

import jsonschema
import polars as pl
import pytest
import yaml
from running import LINE, plan, write_study

from bagstudy.errors import StudyError
from bagstudy.home import HOME
from bagstudy.study import formulas
from bagstudy.study.editors import json_schema
from bagstudy.study.load import load_study

TEXT = """\
features:
  x: {uniform: [0, 1]}
  sport: {levels: [yes, no], probabilities: [0.5, 0.5]}
scenarios:
  one: {family: poisson, mean: "IF(sport = 'yes', 2, 1) + x"}
train_sizes: [100]
replicates: 10
learners:
  tree: {max_depth: 2}
bagging:
  resamples: [{replace: true, fraction: 1}]
"""


def edited(old, new):
    assert old in TEXT
    Path("mine.yaml").write_text(TEXT.replace(old, new), encoding="utf-8")
    return Path("mine.yaml")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("replicates", "replicats", ["replicats", "Did you mean 'replicates'"]),
        ("max_depth", "maxdepth", ["learners.tree.maxdepth", "'max_depth'"]),
        ("replicates: 10", "replicates: 10\nreplicates: 20", ["line 8", "'replicates' is repeated"]),
        ("replicates: 10", "", ["replicates", "missing"]),
        ("replicates: 10", "replicates: 1", ["replicates", "at least 2"]),
        ("replicates: 10", "replicates: true", ["replicates", "number"]),
        ("replicates: 10", "replicates: 1e12", ["replicates", "limit of 1,000,000"]),
        ("[100]", "[1e9]", ["train_sizes", "limit of 50,000,000"]),
        ("[100]", "[100,000]", ["train_sizes", "100_000"]),
        ("[100]", "[100, 100]", ["train_sizes", "twice"]),
        ("+ x", "+ xx", ["scenarios.one.mean", "'xx'", "Did you mean 'x'"]),
        ("+ x", "+ 2 x", ["scenarios.one.mean", "not a SQL expression"]),
        ("poisson", "poisson, sd: LEAST(x, x2)", ["scenarios.one: between braces"]),
        ("+ x", "+ x^", ["scenarios.one.mean", "on both sides"]),
        ("+ x", "- 3 * x", ["scenarios.one.mean", "not negative", "x = "]),
        ("+ x", "/ (x - x)", ["scenarios.one.mean", "finite"]),
        ("+ x", "+ x - AVG(x) + 1", ["scenarios.one.mean", "one row alone"]),
        ("'yes'", "'Yes'", ["scenarios.one.mean", "'Yes'", "Did you mean 'yes'"]),
        ("poisson", "pareto", ["scenarios.one.family", "'gamma'"]),
        ("poisson", "normal", ["scenarios.one", "needs sd"]),
        ("replace: true, fraction: 1", "replace: false, fraction: 1.5", ["resamples[1]", "at most 1"]),
        ("fraction: 1", "fraction: 0.001", ["fraction 0.001", "0 rows"]),
        ("[0.5, 0.5]", "[0.5, 0.6]", ["features.sport", "sum to 1.1"]),
        ("[0, 1]", "[1, 0]", ["features.x", "lower end first"]),
        ("  x: ", "\tx: ", ["line 2", "tabs"]),
        ("{max_depth: 2}", "{estimator: os.system}", ["learners.tree.estimator", "not an estimator class"]),
        (
            "{max_depth: 2}",
            "{estimator: subprocess.Popen, params: {args: [touch, called]}}",
            ["not an estimator class"],
        ),
        ("{max_depth: 2}", "{estimator: sklearn.linear_model.Rigde}", ["Did you mean 'Ridge'"]),
        (
            "{max_depth: 2}",
            "{estimator: sklearn.linear_model.Ridge, params: {alfa: 1}}",
            ["params.alfa", "'alpha'"],
        ),
        (
            "{max_depth: 2}",
            "{estimator: sklearn.linear_model.Ridge, params: {alpha: -1}}",
            ["params", "'alpha'"],
        ),
        ("{max_depth: 2}", "{estimator: sklearn.svm.SVC}", ["needs a regressor"]),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_fix(folder, old, new, words):
    with pytest.raises(StudyError) as caught:
        plan(edited(old, new))
    assert all(word in str(caught.value) for word in ["mine.yaml", *words]), caught.value
    assert [path.name for path in folder.iterdir()] == ["mine.yaml"]


@pytest.mark.parametrize("size", ["1e5", "100_000", "1.0e+5", "'100000'"])
def test_sizes_as_people_type_them(folder, size):
    assert load_study(edited("[100]", f"[{size}]")).train_sizes == [100_000]


def test_yes_is_a_level_and_also_a_truth_value(folder):
    study = load_study(edited("replace: true", "replace: no"))
    assert study.features["sport"].levels == ["yes", "no"]
    assert study.bagging.bags.resamples == ((False, 1.0),)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(folder, encoding):
    Path("saved.yaml").write_bytes(TEXT.replace("\n", "\r\n").encode(encoding))
    assert load_study(Path("saved.yaml")) == load_study(edited("x", "x"))


def test_matched_g_gives_both_ways(folder):
    study = load_study(edited("resamples: [{replace: true, fraction: 1}]", "matched_g: [1/4, 4]"))
    assert study.bagging.bags.resamples == ((True, 4), (False, 0.8), (True, 0.25), (False, 0.2))


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("p / 30000000.0", 1e-7),
        ("1.0 / 3", 1 / 3),
        ("1 / 3", 1 / 3),
        ("POWER(p, -1)", 1 / 3),
        ("IF(t = '1.5', 2.5, 0)", 2.5),
    ],
)
def test_formulas_compute_in_floating_point(formula, value):
    frame = pl.DataFrame({"p": [3], "t": ["1.5"]})
    assert formulas.evaluate(formula, frame, "mean")[0] == pytest.approx(value, rel=1e-15)


def test_two_files_with_one_stem_are_refused(folder):
    Path("other").mkdir()
    with pytest.raises(StudyError, match="both write to results/"):
        plan(write_study("mine", LINE), write_study("other/Mine", LINE))


@pytest.mark.parametrize("stem", ["$(touch x)", "a;b", "{x}", "..", "claims.csv"])
def test_a_stem_must_be_a_plain_folder_name(folder, stem):
    with pytest.raises(StudyError, match="rename it"):
        plan(write_study(stem, LINE))


def test_the_published_schema_is_current_and_judges_files():
    schema = json.loads((HOME / "config/study.schema.json").read_text(encoding="utf-8"))
    assert schema == json_schema(), "run: bagstudy schema > config/study.schema.json"
    files = list((HOME / "config").glob("*/*.yaml"))
    assert len(files) == 12
    for path in files:
        jsonschema.validate(yaml.safe_load(path.read_bytes()), schema)
    for wrong in ({"replicats": 5}, {"replicates": 1}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(LINE | wrong, schema)


@pytest.mark.parametrize(
    ("line", "hint"),
    [("columns: {r: ROUND(x / 2, 1)}", "comma must be in quotes"), ("validation: {folds: 3}", "top level")],
)
def test_a_slip_in_the_layout_of_a_data_section_is_explained(folder, line, hint):
    text = f"data:\n  path: t.csv\n  family: normal\n  response: y\n  features: [x]\n  {line}\n"
    (path := folder / "study.yaml").write_text(text)
    with pytest.raises(StudyError, match=hint):
        load_study(path)
