"""Time bagstudy beside other packages that grow forests. See docs/performance.md."""

import argparse
import os
import sys
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", POLARS_MAX_THREADS="1")
os.environ.update(_RJEM_MALLOC_CONF="dirty_decay_ms:0,muzzy_decay_ms:0")  # or polars frees memory mid-fit

import numpy as np
import polars as pl
from cases import CASES
from contestants import OURS
from measure import measure, two_threads
from summary import csv, draw, summarise, table

from bagstudy import tree


def main() -> None:
    parser = argparse.ArgumentParser(prog="python benchmarks/peers", description=__doc__)
    parser.add_argument("words", nargs="*", help="run only the cases with one of these in their name")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--chart", type=Path, help="draw the ratios into this SVG or PNG file")
    parser.add_argument("--csv", type=Path, help="write every package's figures into this file")
    parser.add_argument("--threads", action="store_true", help="compare two threads with one, and no peer")
    options = parser.parse_args()
    cases = [case for case in CASES if any(word in case.name for word in options.words or [""])]
    if not cases:
        parser.error(f"no such case among: {'; '.join(case.name for case in CASES)}")
    tree.warm()
    runs = []
    for case in cases:
        data = case.data()
        if data is None:
            print(f"{case.name}: skipped, since BAGSTUDY_DATA names no folder of tables", file=sys.stderr)
        elif options.threads:
            fit, predict = np.median([two_threads(case, data) for _ in range(options.repeats)], axis=0)
            print(f"{case.name}: two threads fit {fit:.2f} × and predict {predict:.2f} × as fast as one")
        else:
            print(case.name, file=sys.stderr)
            names = (OURS, *case.peers)
            runs += [measure(name, case, data, seed) for seed in range(options.repeats) for name in names]
    if runs:
        summary = summarise(pl.DataFrame(runs))
        print(table(summary))
        if options.csv:
            options.csv.write_text(csv(summary), encoding="utf-8")
        if options.chart:
            draw(summary, options.chart)


if __name__ == "__main__":
    main()
