"""Captions that name a setting as readers know it."""

from bagstudy.documents.settings import Setting
from bagstudy.report.charts import captions
from bagstudy.report.charts.figure import Figure


def about(setting: Setting, averaged: bool = True) -> str:
    text = f"{setting.name}, in bags of {setting.case.bagging.trees}."
    count = setting.case.replicates_of[setting.learner.name]
    return f"{text} Averages are over {count:,} training sets. {captions.BANDS}" if averaged else text


def renamed(figure: Figure, setting: Setting, title: str) -> Figure:
    """A figure that any study gets, without the names that the study file uses."""
    caption = figure.caption
    for said in (captions.BANDS, *(captions.settings(setting.case, None, one) for one in (True, False))):
        caption = captions.join(*map(str.strip, caption.split(said)))
    return figure._replace(title=title, caption=captions.join(caption, about(setting)))
