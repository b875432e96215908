"""The runs as ratios, in a table and a chart."""

from pathlib import Path

import altair as alt
import polars as pl
from contestants import OURS

TASKS = {"fit": "Fitting", "predict": "Predicting"}
GOAL = 2


def summarise(runs: pl.DataFrame) -> pl.DataFrame:
    """Medians over the repeats. A ratio is a package's time over ours in the same repeat."""
    ours = pl.col("package") == OURS
    ratios = {task: pl.col(task) / pl.col(task).filter(ours).first().over("case", "repeat") for task in TASKS}
    columns = [pl.col("trees", *TASKS, "memory", "error").median()]
    for task in TASKS:
        ratio = pl.col(f"{task}_ratio")
        columns += [ratio.median(), ratio.min().alias(f"{task}_low"), ratio.max().alias(f"{task}_high")]
    runs = runs.with_columns(ratio.alias(f"{task}_ratio") for task, ratio in ratios.items())
    return runs.group_by("case", "package", maintain_order=True).agg(columns)


def csv(summary: pl.DataFrame) -> str:
    named = {
        "fit": "fit_seconds",
        "predict": "predict_seconds",
        "memory": "megabytes",
        "error": "held_out_error",
    }
    return summary.with_columns(pl.col(pl.Float64).round_sig_figs(4)).rename(named).write_csv()


def _fastest(summary: pl.DataFrame, task: str) -> pl.DataFrame:
    peers, ratio = summary.filter(pl.col("package") != OURS), pl.col(f"{task}_ratio")
    return peers.group_by("case", maintain_order=True).agg(pl.col("package").min_by(ratio), ratio=ratio.min())


def table(summary: pl.DataFrame) -> str:
    """Against the fastest peer of each case."""
    lines = [
        "| case | fitting | fastest peer | predicting | fastest peer |",
        "| --- | ---: | --- | ---: | --- |",
    ]
    for both in zip(*(_fastest(summary, task).rows() for task in TASKS), strict=True):
        lines.append(f"| {both[0][0]} |" + "".join(f" {ratio:.1f} × | {peer} |" for _, peer, ratio in both))
    return "\n".join(lines)


def draw(summary: pl.DataFrame, path: Path) -> None:
    level = alt.Chart().mark_rule(color="#444").encode(x=alt.datum(1))
    goal = alt.Chart().mark_rule(color="#888", strokeDash=[4, 3]).encode(x=alt.datum(GOAL))
    ratio = alt.X("ratio:Q", title="The fastest peer's CPU time over bagstudy's")
    ratio = ratio.scale(type="log", domain=[0.5, 32], nice=False).axis(values=[1, 2, 5, 10, 20], format="~g")
    panels = []
    for task, title in TASKS.items():
        names = alt.Axis(labels=task == "fit", labelLimit=220, grid=True, ticks=False)
        dots = alt.Chart(_fastest(summary, task)).mark_circle(size=70, opacity=1, color="#0072b2", clip=False)
        dots = dots.encode(ratio, alt.Y("case:N", sort=None, title=None, axis=names))
        panels.append((level + goal + dots).properties(title=title, width=260))
    alt.hconcat(*panels).configure_axis(labelFontSize=12, titleFontSize=12, titleFontWeight="normal").save(
        path
    )
