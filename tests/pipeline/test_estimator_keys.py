"""A fit is redone when any code behind a user's estimator changes, and only then."""

import sys
from importlib.machinery import PathFinder
from itertools import pairwise
from pathlib import Path

import pytest
from running import LINE, estimates, plan, tables_only, write_study

from bagstudy.pipeline import imports

RIDGE = "from sklearn.linear_model import Ridge\n"
INSERT = "import sys, pathlib\nsys.path.insert(0, str(pathlib.Path(__file__).parent / 'lib'))\n"
BY_PATH = """
import importlib.util, pathlib, sys
spec = importlib.util.spec_from_file_location("helper", pathlib.Path(__file__).parent / "lib/helper.py")
sys.modules["helper"] = helper = importlib.util.module_from_spec(spec)
spec.loader.exec_module(helper)
"""
CONSTANT = """
import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
class Model(RegressorMixin, BaseEstimator):
    def fit(self, x, y): return self
    def predict(self, x): return x[:, 0] + {}
"""


def put(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def own(estimator="model.Ridge", **params):
    return LINE | {"learners": {"own": {"estimator": estimator, "params": params}}}


def fit_keys(path):
    """As a new process would find them."""
    for cached in (imports.imported_by, imports._find):
        cached.cache_clear()
    sys.path_importer_cache.clear()
    return set(plan(path).owner)


@pytest.fixture
def forget_libraries():
    yield
    imports._libraries.cache_clear()
    sys.modules.pop("wrapped", None)


@pytest.mark.parametrize("place", [".", "my-packages"])
@pytest.mark.parametrize(
    ("model", "others"),
    [
        pytest.param("import helper", {"helper.py": ""}, id="beside"),
        pytest.param("from lib import helper", {"lib/helper.py": ""}, id="subfolder"),
        pytest.param(
            "import lib", {"lib/__init__.py": "from . import helper", "lib/helper.py": ""}, id="relative"
        ),
        pytest.param("def later():\n    import lib.helper", {"lib/helper.py": ""}, id="in a function"),
        pytest.param(INSERT + "import helper", {"lib/helper.py": ""}, id="sys.path"),
        pytest.param(INSERT + "def later():\n    import helper", {"lib/helper.py": ""}, id="sys.path, later"),
        pytest.param(
            INSERT + "import helper\nsys.path.pop(0)", {"lib/helper.py": ""}, id="sys.path, put back"
        ),
        pytest.param("__import__('hel' + 'per')", {"helper.py": ""}, id="computed name"),
        pytest.param(BY_PATH, {"lib/helper.py": ""}, id="by its path"),
    ],
)
def test_an_edit_to_a_helper_gives_new_keys(folder, place, model, others):
    files = {"unrelated.py": "", "model.py": RIDGE + model} | others
    for name, text in files.items():
        put(Path(place, name), text)
    path = write_study(f"{place}/own", own())
    seen = [fit_keys(path)]
    for name, text in files.items():
        put(Path(place, name), f"{text}\n# edited")
        seen.append(fit_keys(path))
    assert [old != new for old, new in pairwise(seen)] == [
        False,
        True,
        *[True] * len(others),
    ]


def test_an_edit_to_a_package_that_is_installed_as_editable_gives_new_keys(folder, monkeypatch):
    """Setuptools finds such a package by a hook, and not along sys.path."""

    class Hook:
        def find_spec(self, name, *_):
            return PathFinder.find_spec(name, [str(folder / "checkout")]) if name == "theirs" else None

    monkeypatch.setattr(sys, "meta_path", [*sys.meta_path, Hook()])
    put("checkout/theirs/__init__.py", RIDGE)
    before = fit_keys(path := write_study("own", own("theirs.Ridge")))
    put("checkout/theirs/__init__.py", RIDGE + "# edited")
    assert fit_keys(path) != before


def test_an_edit_to_an_estimator_inside_another_gives_new_keys(folder):
    put("model.py", RIDGE)
    path = write_study(
        "own", own("sklearn.pipeline.Pipeline", steps=[["last", {"estimator": "model.Ridge"}]])
    )
    before = fit_keys(path)
    put("model.py", RIDGE + "# edited")
    assert fit_keys(path) != before


@pytest.mark.parametrize("estimator", ["model.Ridge", "wrapped.Ridge"])
@pytest.mark.parametrize(("upgraded", "refits"), [("wrapped", True), ("required", True), ("extra", False)])
def test_an_upgraded_library_gives_new_keys(
    folder, monkeypatch, forget_libraries, estimator, upgraded, refits
):
    def install(name, version, more=""):
        imports._libraries.cache_clear()
        put(f"site-packages/{name}/__init__.py", RIDGE)
        put(f"site-packages/{name}.dist-info/RECORD", f"{name}/__init__.py,,")
        put(
            f"site-packages/{name}.dist-info/METADATA",
            f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{more}",
        )

    needs = {"wrapped": "Requires-Dist: required>=1\nRequires-Dist: extra; extra == 'plots'\n"}
    for name in ("wrapped", "required", "extra"):
        install(name, "1.0", needs.get(name, ""))
    monkeypatch.syspath_prepend(folder / "site-packages")
    put("model.py", "from wrapped import Ridge")
    before = fit_keys(path := write_study("own", own(estimator)))
    install(upgraded, "1.1", needs.get(upgraded, ""))
    assert (fit_keys(path) != before) == refits


def test_two_studies_each_have_their_own_model_file(folder):
    """Each model predicts the true mean plus its shift, so its squared bias is the shift's square."""
    for name, shift in (("a", 1), ("b", 2)):
        put(f"{name}/model.py", CONSTANT.format(shift))
        write_study(f"{name}/{name}", own("model.Model"))

    def keys():
        imports.imported_by.cache_clear()
        return [set(study.fits) for study in plan("a/a.yaml", "b/b.yaml").studies.values()]

    before = keys()
    put("b/model.py", CONSTANT.format(3))
    assert [old == new for old, new in zip(before, keys(), strict=True)] == [True, False]
    tables_only("a/a.yaml", "b/b.yaml", "--cores", 2)
    biases = [
        estimates(name).filter(model="single", measure="squared_bias")["estimate"].item() for name in "ab"
    ]
    assert biases == pytest.approx([1, 9])
