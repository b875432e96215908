"""No result is stale: what each rule's real process loads is in its key, and an edit changes that key."""

import importlib.metadata
import json
from collections import defaultdict
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from running import bagstudy, plan, shipped, with_modules_from, write_study
from tables import CLAIMS, NO_RIVALS, PORTFOLIO, study

from bagstudy.home import HOME, PACKAGE
from bagstudy.pipeline import imports, job_server, keys
from bagstudy.pipeline.batch_files import Batch
from bagstudy.pipeline.study_plan import FIT_RULES

pytestmark = pytest.mark.slow

# Python runs this at its start. Steps end by os._exit, which skips all that atexit holds.
WITNESS = """
import json, os, sys
before, leave = set(sys.modules), os._exit
def note(status):
    files = {name: vars(m).get("__file__") for name, m in list(sys.modules.items()) if hasattr(m, "__dict__")}
    loaded = {name: file for name, file in files.items() if file and name not in before}
    with open(os.path.join(os.path.dirname(__file__), f"{os.getpid()}.json"), "w") as file:
        json.dump({"arguments": sys.argv, "loaded": loaded}, file)
    leave(status)
os._exit = note
"""
# Numba, numpy, joblib and others load these where they find them, and compute the same without them.
OPTIONAL = {"pyyaml", "psutil", "charset-normalizer", "idna", "pandas", "python-dateutil"}
STUDIES = ["stumps.yaml", "table.yaml"]


@pytest.fixture(scope="module")
def processes(tmp_path_factory):
    """Of a real run of all rules: each job's rule, first argument, and modules with their files."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("witnessed"))
        small = {"replicates": 4, "infinite_size": 2000, "bagging": {"trees": 3}}
        write_study("stumps", shipped("stumps", **small))
        table = study(PORTFOLIO.head(300), CLAIMS, {"folds": 2}, learners=None, bagging={"trees": 2})
        write_study("table", table | {"rivals": NO_RIVALS | {"gam": True}})
        Path("witness").mkdir()
        Path("witness/sitecustomize.py").write_text(WITNESS)
        variables = with_modules_from(folder / "witness") | {job_server.FRESH: "1"}
        bagstudy("run", *STUDIES, "--cores", 2, env=variables)
    notes = [json.loads(path.read_text()) for path in folder.glob("witness/*.json")]
    return folder, [
        (Path(script).stem, key, note["loaded"])
        for note in notes
        if Path(note["arguments"][0]).parent == HOME / "scripts"
        for script, _, key, *_ in [note["arguments"]]
    ]


@pytest.fixture
def jobs(processes, monkeypatch):
    monkeypatch.chdir(processes[0])
    yield processes[1]
    keys.of_code.cache_clear()


def all_keys():
    """By rule and place in the plan, which no edit changes."""
    keys.of_code.cache_clear()
    planned = plan(*STUDIES, seed=2020)
    found = dict(planned.keys) | {("compile_kernels", 0): keys.of_task(["compile_kernels"], None)}
    for at, (job, owner) in enumerate(planned.owner.items()):
        found |= {(rule, at): job for rule in ["simulate", *FIT_RULES]}
        found["read_table", at] = owner.fits[job].rows
    return found


def loaders(jobs, before, named):
    """For each thing that `named` finds among a job's modules: the places of the jobs that load it."""
    found = defaultdict(set)
    for rule, key, loaded in jobs:
        key = Batch(key, range(0)).pieces()[0].job
        places = {place for place, value in before.items() if (place[0], value) == (rule, key)}
        assert places, (rule, key)
        for name in named(loaded):
            found[name] |= places
    return found


def test_the_run_has_every_rule(jobs):
    assert {rule for rule, *_ in jobs} == {path.stem for path in HOME.glob("scripts/*.py")}


def test_an_edit_to_any_module_changes_the_key_of_every_job_that_loads_it(jobs, monkeypatch):
    before, content = all_keys(), keys._own_content
    own = loaders(
        jobs, before, lambda loaded: [Path(f) for f in loaded.values() if f.startswith(str(PACKAGE))]
    )
    assert len(own) > 150
    stale = {}
    for edited, places in own.items():
        monkeypatch.setattr(keys, "_own_content", lambda path, e=edited: content(path) + "edit" * (path == e))
        after = all_keys()
        stale[edited.name] = {place for place in places if after[place] == before[place]}
    assert {name: places for name, places in stale.items() if places} == {}


def required(library):
    """With all that it requires in turn, by the installer's own reading of the metadata."""
    found, waiting = set(), [library]
    while waiting:
        if (name := canonicalize_name(waiting.pop())) not in found:
            found.add(name)
            needs = map(Requirement, importlib.metadata.requires(name) or [])
            waiting += [need.name for need in needs if not need.marker or need.marker.evaluate({"extra": ""})]
    return found


def test_an_upgrade_of_any_library_changes_the_key_of_every_job_that_loads_it(jobs, monkeypatch):
    before, (providers, metadata) = all_keys(), imports._libraries()
    behind, needed = (
        importlib.metadata.packages_distributions(),
        required("bagstudy") - {"bagstudy", *OPTIONAL},
    )

    def libraries(loaded):
        return {canonicalize_name(name) for module in loaded for name in behind.get(module, [])} & needed

    loading, stale = loaders(jobs, before, libraries), {}
    assert {"numba", "polars", "scikit-learn", "vl-convert-python", "jinja2"} <= loading.keys()
    for library, places in loading.items():
        upgraded = metadata | {library: metadata[library].replace("\nVersion: ", "\nVersion: 1!", 1)}
        monkeypatch.setattr(imports, "_libraries", lambda upgraded=upgraded: (providers, upgraded))
        after = all_keys()
        stale[library] = {place[0] for place in places if after[place] == before[place]}
    assert {name: rules for name, rules in stale.items() if rules} == {}


@pytest.mark.parametrize("library", ["polars", "fastexcel"])
def test_an_upgraded_reader_has_the_table_read_again(jobs, monkeypatch, library):
    before, (providers, metadata) = plan("table.yaml").studies["table"], imports._libraries()
    upgraded = metadata | {library: metadata[library].replace("\nVersion: ", "\nVersion: 1!", 1)}
    monkeypatch.setattr(imports, "_libraries", lambda: (providers, upgraded))
    keys.of_code.cache_clear()
    after = plan("table.yaml").studies["table"]
    assert [bool(*study.tables.values()) for study in (before, after)] == [False, True]
    assert not before.fits.keys() & after.fits.keys()


def test_an_edit_to_the_reading_or_to_a_script_changes_its_keys(jobs, monkeypatch):
    before, content = all_keys(), keys.content
    edits = dict.fromkeys(PACKAGE.glob("sources/reading/*.py"), "summarise")
    for edited, rule in (edits | {keys.script(rule): rule for rule, *_ in jobs}).items():
        for name in ("content", "_own_content"):
            monkeypatch.setattr(keys, name, lambda path, e=edited: content(path) + "edit" * (path == e))
        assert rule in {place[0] for place, key in all_keys().items() if key != before[place]}, edited


@pytest.mark.parametrize(
    ("files", "remade"),
    [
        ("reports/templates/**/*.*", {"render"}),
        ("src/bagstudy/report/charts/*_chart*.py", {"draw", "collect_figures", "render"}),
        ("src/bagstudy/documents/figures/*.py", {"draw", "collect_figures", "render"}),
        ("src/bagstudy/report/advice.py", {"render", "write_workbook"}),
    ],
)
def test_an_edit_to_a_chart_or_a_template_refits_nothing(jobs, monkeypatch, files, remade):
    before, content, edited = all_keys(), keys.content, set(HOME.glob(files))
    for name in ("content", "_own_content"):
        monkeypatch.setattr(keys, name, lambda path: content(path) + "edit" * (path in edited))
    assert {place[0] for place, key in all_keys().items() if key != before[place]} == remade
