"""Run one package on one case: CPU time to fit and to predict, peak memory, and held-out error."""

import ctypes
import json
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from cases import RPART, SKLEARN, YDF, Case, Data
from contestants import IN_PYTHON, OURS, features, fit_ours
from numpy.typing import NDArray

LONG_ENOUGH = 0.15  # seconds


class Run(NamedTuple):
    fit: float  # seconds
    predict: float  # seconds
    memory: float  # MB by which the first fit raised the process's peak
    predicted: NDArray


def measure(name: str, case: Case, data: Data, seed: int) -> dict[str, Any]:
    grown = replace(case, trees=case.sample) if case.sample and name in (SKLEARN, RPART, YDF) else case
    run = (_in_python if name in IN_PYTHON else _in_r)(name, grown, data, seed)
    family, scale = case.settings.response_family, case.trees / grown.trees
    ends = 1e-6 if family.has_positive_mean else None, 1 - 1e-6 if family.is_probability else None
    losses = family.deviance(data.test.y, np.clip(np.asarray(run.predicted, float), *ends))
    return {
        "case": case.name,
        "package": name,
        "repeat": seed,
        "trees": grown.trees,
        "fit": run.fit * scale,
        "predict": run.predict * scale,
        "memory": run.memory,
        "error": np.average(losses, weights=data.test.exposure),
    }


def two_threads(case: Case, data: Data) -> tuple[float, float]:
    """How many times quicker two threads fit and predict than one, by the clock."""
    x, test = (features(OURS, case, data, rows.x) for rows in (data.train, data.test))

    def seconds(threads: int) -> NDArray:
        predict, fit = _timed(lambda: fit_ours(case, data, x, 0, threads), time.perf_counter)
        return np.array([fit, _timed(lambda: predict(test), time.perf_counter)[1]])

    fit, predict = seconds(1) / seconds(2)
    return fit, predict


def _timed(call: Callable[[], Any], now: Callable[[], float] = time.process_time) -> tuple[Any, float]:
    """A quick call is repeated, and the first of its runs is left out."""
    start, value = now(), call()
    if (first := now() - start) > LONG_ENOUGH:
        return value, first
    start, runs = now(), 0
    while now() - start < LONG_ENOUGH:
        call()
        runs += 1
    return value, (now() - start) / runs


def _megabytes(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def _in_python(name: str, case: Case, data: Data, seed: int) -> Run:
    x, test = (features(name, case, data, rows.x) for rows in (data.train, data.test))
    ctypes.CDLL(None).malloc_trim(0)  # hand back freed memory, which the fit could otherwise use unseen
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
    before, peaks = _megabytes("VmRSS"), list[float]()

    def fit() -> Any:
        predict = IN_PYTHON[name](case, data, x, seed)
        if not peaks:
            peaks.append(_megabytes("VmHWM") - before)
        return predict

    predict, fit_seconds = _timed(fit)
    predicted, predict_seconds = _timed(lambda: predict(test))
    return Run(fit_seconds, predict_seconds, peaks[0], predicted)


def _in_r(name: str, case: Case, data: Data, seed: int) -> Run:
    x, y, exposure = data.train
    job = asdict(case.settings) | {
        "peer": name,
        "trees": case.trees,
        "fraction": case.fraction,
        "columns": x.shape[1],
        "categories": data.categories,
        "highest": x[:, data.categories].max(axis=0).tolist(),
        "seed": seed,
        "long_enough": LONG_ENOUGH,
    }
    arrays = {
        "x": x,
        "y": y,
        "exposure": np.ones(len(y)) if exposure is None else exposure,
        "test": data.test.x,
    }
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "job.json").write_text(json.dumps(job))
        for file, array in arrays.items():
            array.tofile(folder / file)
        subprocess.run(["Rscript", Path(__file__).with_name("peers.R"), folder], check=True)
        fit, predict, memory = json.loads((folder / "figures.json").read_text())
        return Run(fit, predict, memory, np.fromfile(folder / "predicted"))
