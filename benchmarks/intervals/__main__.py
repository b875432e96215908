"""How often a table's interval covers the truth, and how good its choices are. Prints one CSV row a cell."""

import argparse

import polars as pl
from trials import MEANS, SIGNALS, Population, summary

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--families", nargs="+", default=list(MEANS))
parser.add_argument("--signals", nargs="+", default=list(SIGNALS))
parser.add_argument("--rows", nargs="+", type=int, default=[300, 2000, 20_000])
parser.add_argument("--tables", type=int, default=100, help="per cell")
parser.add_argument("--grouped", action="store_true", help="in groups of four rows with a random effect")
arguments = parser.parse_args()
cells = [
    Population(family, signal, rows, arguments.grouped)
    for rows in arguments.rows
    for family in arguments.families
    for signal in arguments.signals
]
for cell in cells:
    row = pl.DataFrame([summary(cell, arguments.tables)])
    print(row.write_csv(include_header=cell is cells[0], float_precision=3), end="", flush=True)
