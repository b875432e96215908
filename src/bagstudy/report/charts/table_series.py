"""How the models of a table look in its figures."""

import polars as pl

from bagstudy.measures.case import TableCase
from bagstudy.measures.models import CHOSEN_BAG, CHOSEN_SINGLE, rival
from bagstudy.report import labels
from bagstudy.report.charts import captions
from bagstudy.report.charts.axes import Axis, spanning
from bagstudy.report.charts.style import SERIES, Series


def looks(case: TableCase) -> tuple[Series, ...]:
    """Each model is a series under its own name."""
    kinds = {CHOSEN_BAG: "bagged", CHOSEN_SINGLE: "single"} | {
        rival(each.name): "rival" for each in case.rivals
    }
    return tuple(SERIES[kind]._replace(label=labels.model(model)) for model, kind in kinds.items())


def shared(tables: list[pl.DataFrame], case: TableCase) -> Axis:
    """One range for all these panels. The longest bars may run off it, since they would flatten the rest."""
    rows, is_share = pl.concat(tables), case.family.has_classes or case.family.is_probability
    if "se" in rows.columns:
        rows = rows.with_columns(pl.col("se").clip(upper_bound=1.5 * pl.col("se").fill_nan(None).median()))
    axis = spanning(rows, captions.mean(case))._replace(format="%" if is_share else None)
    low, high = axis.domain or (0, 1)
    low -= (high - low) / 4  # room for the columns of exposure
    return axis._replace(domain=(max(0, low) if rows["estimate"].ge(0).all() else low, high))
