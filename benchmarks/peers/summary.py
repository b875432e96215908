"""The runs as ratios, in a table and a chart."""

from pathlib import Path

import altair as alt
import polars as pl
from cases import LIGHTGBM, RANGER, RPART, SKLEARN
from contestants import OURS

COLOURS = {SKLEARN: "#0072b2", RPART: "#009e73", RANGER: "#cc79a7", LIGHTGBM: "#e69f00"}


def summarise(runs: pl.DataFrame) -> pl.DataFrame:
    """Medians over the repeats. A ratio is a package's time over ours in the same repeat."""
    ours = pl.col("package") == OURS
    ratios = {
        task: pl.col(task) / pl.col(task).filter(ours).first().over("case", "repeat")
        for task in ("fit", "predict")
    }
    columns = [pl.col("trees", "fit", "predict", "memory", "error").median()]
    for task in ratios:
        ratio = pl.col(f"{task}_ratio")
        columns += [ratio.median(), ratio.min().alias(f"{task}_low"), ratio.max().alias(f"{task}_high")]
    runs = runs.with_columns(ratio.alias(f"{task}_ratio") for task, ratio in ratios.items())
    return runs.group_by("case", "package", maintain_order=True).agg(columns)


def table(summary: pl.DataFrame) -> str:
    lines = [
        "| case | package | trees | fit | predict | memory, MB | held-out error |",
        "| --- | --- | ---: | ---: | ---: | ---: | ---: |",
    ]
    for row in summary.iter_rows(named=True):
        names = [row["case"], f"**{OURS}**"] if row["package"] == OURS else ["", row["package"]]
        times = [_time(row, task) for task in ("fit", "predict")]
        cells = [*names, f"{row['trees']:.0f}", *times, f"{row['memory']:.0f}", f"{row['error']:#.4g}"]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def _time(row: dict, task: str) -> str:
    if row["package"] == OURS:
        return f"**{_short(1000 * row[task])} ms**"
    ratio, low, high = (_short(row[f"{task}_{end}"]) for end in ("ratio", "low", "high"))
    return f"{ratio} × ({low}–{high})"


def _short(number: float) -> str:
    return f"{number:,.0f}" if number >= 9.95 else f"{number:#.2g}"


def draw(summary: pl.DataFrame, path: Path) -> None:
    peers = summary.filter(pl.col("package") != OURS)
    cases = alt.Y("case:N", sort=None, title=None, axis=alt.Axis(labelLimit=220, grid=True, ticks=False))
    colour = alt.Color("package:N", title=None).scale(domain=list(COLOURS), range=list(COLOURS.values()))
    shape = alt.Shape("package:N", title=None).scale(domain=list(COLOURS))
    level = alt.Chart().mark_rule(color="#444").encode(x=alt.datum(1))
    panels = []
    for task, title in [("fit", "Fitting"), ("predict", "Predicting")]:
        ratio = alt.X(
            f"{task}_ratio:Q", title="the peer's CPU time over bagstudy's (above 1, bagstudy is quicker)"
        )
        ratio = ratio.scale(type="log", domain=[0.3, 1000], nice=False).axis(
            values=[1, 3, 10, 30, 100, 300], format="d"
        )
        rows = cases if task == "fit" else cases.axis(labels=False, grid=True, ticks=False)
        dots = (
            alt.Chart(peers).mark_point(filled=True, size=60, opacity=0.9).encode(ratio, rows, colour, shape)
        )
        panels.append((dots + level).properties(title=title, width=360))
    alt.hconcat(*panels).configure_legend(orient="top").save(path)
