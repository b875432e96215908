"""The cache of compiled code, and what a fresh process has to load."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numba.core.errors import NumbaError

import bagstudy
from bagstudy import tree
from bagstudy.compiled import jit, kernel, step
from bagstudy.tree.calls import address_of, call_at
from bagstudy.tree.intrinsics import add_four

FIT = """
import hashlib, pickle, sys
import numpy as np
from numba.core import event
from bagstudy import tree

rng, digest = np.random.default_rng(0), hashlib.sha256()
x = np.column_stack([rng.random((900, 3)), rng.integers(9, size=(900, 2))])
y, exposure = rng.integers(1, 30, 900) / 29, rng.random(900)
plans = [{}, {"copies": np.arange(900) % 5}, {"groups": np.arange(900) // 2}]
families = ["normal", "poisson", "gamma", "tweedie", "binomial"]
with event.install_recorder("numba:compile") as compiled:
    for family, plan, depth in zip(families, plans * 2, [None, 4, 9, 9, None]):
        for table in tree.prepare(x, y, exposure, [0, 0, 0, 0, 9]), tree.prepare(np.asfortranarray(x), y):
            resampling = tree.Resampling(400, depth is None, rows=900, **plan)
            forest = tree.fit(table, tree.Settings(family, depth), resampling, [1, 2], threads=2)
            digest.update(tree.predict_each(forest, tree.points(x.astype("f4"))))
            forest = tree.fit_counts(table, tree.Settings(cp=1e-3), tree.draw(resampling, 1))
            digest.update(tree.predict_mean(forest, tree.points(x), threads=2))
            grid = [tree.Settings(family, depth, cp=cp) for cp in (0, 0.01, 0.002, 0.004, 1)]
            prunings = pickle.loads(pickle.dumps(tree.fit_prunings(table, grid, resampling, [1, 2])))
            digest.update(tree.predict_prunings(prunings, tree.points(x), [1, 2]))
            digest.update(tree.predict_mean(prunings.forest(2), tree.points(x)))
print(digest.hexdigest(), len(compiled.buffer), sorted({"sklearn", "scipy.linalg"} & set(sys.modules)))
"""


def run(code, folder=None, **variables):
    command, environment = [sys.executable, "-B", "-c", code], os.environ | variables
    return subprocess.run(
        command, cwd=folder, env=environment, check=True, capture_output=True, text=True
    ).stdout.split()


def test_after_warm_a_process_compiles_nothing_and_imports_little():
    tree.warm()
    assert run(FIT)[1:] == ["0", "[]"]


@pytest.mark.slow
def test_code_for_the_plainest_processor_gives_the_same_bytes():
    assert run(FIT, NUMBA_CPU_NAME="generic")[0] == run(FIT)[0]


def test_the_package_itself_imports_neither_numba_nor_scikit_learn():
    assert run("import bagstudy, sys; print({'numba', 'sklearn'} & set(sys.modules))") == ["set()"]


def test_an_edit_to_a_callee_in_another_file_is_noticed(tmp_path):
    header = "from bagstudy.compiled import jit\n"
    (tmp_path / "caller.py").write_text(
        f"{header}from callee import inner\n@jit\ndef outer(): return inner()"
    )
    code = "from caller import outer; print(outer(), len(outer.stats.cache_hits))"
    for value, hits in [("1", "0"), ("1", "1"), ("2", "0")]:
        (tmp_path / "callee.py").write_text(f"{header}@jit\ndef inner(): return {value}")
        assert run(code, tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "cache")) == [value, hits]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cache", "callee.py", "caller.py"]


def test_code_runs_where_no_folder_is_writable(tmp_path):
    (tmp_path / "one.py").write_text("from bagstudy.compiled import jit\n@jit\ndef one(): return 1")
    (tmp_path / "__pycache__").touch()  # a file in its place stops even root
    blocked = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "__pycache__"))
    assert run("from one import one; print(one())", tmp_path, **blocked) == ["1"]


def test_an_edit_to_the_families_codes_or_compiled_functions_is_noticed(tmp_path):
    package = Path(shutil.copytree(Path(bagstudy.__file__).parent, tmp_path / "bagstudy"))
    header = "from bagstudy.compiled import jit\n"
    (tmp_path / "caller.py").write_text(
        f"{header}from bagstudy.families.family import EXTRA\nfrom bagstudy.families.extra import inner\n"
        "@jit\ndef outer(): return EXTRA + inner()"
    )
    codes, source = package / "families" / "family.py", "from caller import outer; print(outer())"
    original = codes.read_text()
    for code, value in [(10, 1), (20, 1), (20, 2)]:
        codes.write_text(f"{original}\nEXTRA = {code}\n")
        (package / "families" / "extra.py").write_text(f"{header}@jit\ndef inner(): return {value}")
        assert run(source, tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "cache")) == [str(code + value)]


def test_code_goes_to_the_users_cache_folder(tmp_path):
    (tmp_path / "one.py").write_text("from bagstudy.compiled import jit\n@jit\ndef one(): return 1")
    run("from one import one; one()", tmp_path, HOME=str(tmp_path), XDG_CACHE_HOME="", NUMBA_CACHE_DIR="")
    assert list((tmp_path / ".cache" / "bagstudy").rglob("one.one-*"))


def test_a_kernel_counts_no_references_and_so_cannot_allocate():
    def allocate():
        return np.zeros(3).sum()

    assert jit(allocate, cache=False)() == 0
    with pytest.raises(NumbaError, match="zeros"):
        kernel(allocate, cache=False)()


def test_a_step_has_no_entry_point_for_python_or_c():
    def entry_points(decorator, **options):
        compiled = decorator(lambda x: x + 1, cache=False, **options)
        compiled.compile("int64(int64)")
        (code,) = compiled.inspect_llvm().values()
        return {name for name in ("cpython", "cfunc") if name in code}

    assert entry_points(jit, no_cfunc_wrapper=False) == {"cpython", "cfunc"}
    assert entry_points(step) == set()


def test_a_step_has_machine_code_only_inside_its_callers():
    inner = step(lambda x: x + 1)
    outer = kernel(lambda x: 2 * inner(x), cache=False)
    assert outer(3) == 8
    (alone,), (whole,) = inner.overloads.values(), outer.overloads.values()
    assert (alone.library._compiled, whole.library._compiled) == (False, True)


def test_an_intrinsic_reaches_an_arrays_memory():
    array = np.ones((3, 4))
    kernel(lambda rows: add_four(rows, 1, (1.0, 2.0, 3.0, 4.0)), cache=False)(array[1:])
    assert array.tolist() == [[1] * 4, [1] * 4, [2, 3, 4, 5]]


def test_a_step_is_called_by_its_address_and_its_error_comes_back():
    inner = step(lambda numbers, at: numbers[at], boundscheck=True)
    locate = kernel(lambda numbers, at: address_of(inner, (numbers, at)), cache=False)
    call = kernel(lambda address, numbers, at: 1 + call_at(address, (numbers, at)), cache=False)
    numbers = np.array([10, 20])
    assert call(locate(numbers, 0), numbers, 1) == 21
    with pytest.raises(IndexError):
        call(locate(numbers, 0), numbers, 2)


def test_a_kernel_unrolls_no_loop():
    def add_up(numbers, places):
        total = 0.0
        for place in places:
            total += numbers[place]
        return total

    compiled = kernel(add_up, cache=False, no_cpython_wrapper=True)
    compiled.compile("float64(float64[::1], uint32[::1])")
    (code,) = compiled.inspect_llvm().values()
    assert code.count("fadd") == 1


def test_only_loading_compiles_nothing(tmp_path):
    (tmp_path / "one.py").write_text("from bagstudy.compiled import jit\n@jit\ndef one(): return 1")
    code = (
        "import one, bagstudy.compiled as c; print(c.only_load(one.one), len(one.one.signatures), one.one())"
    )
    assert [run(code, tmp_path, NUMBA_CACHE_DIR=str(tmp_path / "cache")) for _ in range(2)] == [
        ["False", "0", "1"],
        ["True", "1", "1"],
    ]
