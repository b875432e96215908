"""The Detra note's figure, and ours of what it argues."""

from collections.abc import Iterator

import polars as pl

from bagstudy.bagging import bag_sizes
from bagstudy.documents.claims import best_tree
from bagstudy.documents.figures import sample_figures
from bagstudy.documents.figures.describing import about, renamed
from bagstudy.documents.settings import Setting, learner_title, learner_words, tuning_words
from bagstudy.measures.case import SimulatedCase
from bagstudy.measures.estimate import Estimate
from bagstudy.report import wording
from bagstudy.report.charts import captions, error_charts, fit_charts
from bagstudy.report.charts.axes import Axis, spanning
from bagstudy.report.charts.error_charts import OFF_SCALE, against_trees, trees_axis
from bagstudy.report.charts.figure import Figure
from bagstudy.report.charts.panels import Point, dots, frame, lines
from bagstudy.report.charts.style import shades

NOTE_TREES = 10


def figure_3_1(setting: Setting) -> Figure:
    case, most = setting.case, min(NOTE_TREES, setting.case.bagging.trees)
    estimated, exact = (
        frame(against_trees(case, case.learner, measure, most))
        for measure in ("validation_error", "generalization_error")
    )
    y = spanning(pl.concat([estimated, exact]), f"Mean {case.family.loss_name}")
    panels = [
        lines(estimated, "On validation sets, as in the note", trees_axis(most), y, 240),
        lines(exact, "Computed exactly (our addition)", trees_axis(most), y, 240),
    ]
    caption = captions.join(
        "As in the note, the dotted line is one member and the solid line is the single tree. The first",
        "panel's bands are wide because validation sets differ, but that noise moves all three curves alike.",
        about(setting),
    )
    return Figure(
        setting.figure("trees"), "Generalization error against the number of trees", caption, panels
    )


def more_trees(setting: Setting) -> Figure:
    case, most = setting.case, min(NOTE_TREES, setting.case.bagging.trees)
    measure = "validation_error_vs_single"
    paired: list[Point] = [("single", None, Estimate(0)), ("member", None, case.get(setting.member, measure))]
    paired += [("bagged", b, case.get(case.bag(trees=b), measure)) for b in bag_sizes(most)]
    y = Axis("Error minus the single tree's")
    panels = [
        lines(frame(paired), "Differences on the same validation sets", trees_axis(most), y),
        error_charts.trees_panel(case, case.learner, "Beyond the note's range"),
    ]
    caption = captions.join(OFF_SCALE, about(setting))
    return Figure(setting.figure("more_trees"), "The note's comparison, made more sharply", caption, panels)


def best_single(first: Setting) -> Figure:
    case, learners = first.case, best_tree.candidates(first.case)
    errors = [case.get(case.single(learner.name), "excess_error") for learner in learners]
    ranked = [
        ("single" if at else "best_single", wording.capitalised(tuning_words(learner, short=True)), error)
        for at, (learner, error) in enumerate(zip(learners, errors, strict=True))
    ]
    contenders = {f"Bag of {learner_words(each.learner)}": each for each in best_tree.contenders(first)}
    points: list[Point] = [("best_single", None, errors[0])]
    for label, setting in contenders.items():
        bags = (setting.bag._replace(trees=trees) for trees in bag_sizes(case.bagging.trees))
        points += [(label, bag.trees, case.get(bag, "excess_error")) for bag in bags]
    y = Axis("Excess error", zero=True)
    panels = [
        lines(frame(points), "Bags against the best single tree", trees_axis(case.bagging.trees), y),
        dots(frame(ranked), "All the single trees that were tried", y, "Single tree"),
    ]
    caption = captions.join(
        f"All trees are fitted to {first.scenario}, {case.train_size:,} rows.",
        "Each name gives the fewest rows that a leaf may have.",
        "Pruning removes each split that gains less than the share cp of the training set's whole deviance.",
        captions.BANDS,
    )
    name, title = first.figure("best_tree"), "How many trees it takes to beat the best single tree"
    return Figure(name, title, caption, panels, columns=1, series=shades(list(contenders)))


def by_learner(setting: Setting, title: str) -> Figure:
    case = setting.case
    panel = error_charts.learners_panel(
        case, sorted(case.learners, key=lambda each: each.name), "", learner_title
    )
    caption = captions.join(
        f"All are fitted to {setting.scenario}, {case.train_size:,} rows, in bags of {case.bagging.trees}.",
        OFF_SCALE,
        captions.BANDS,
    )
    return Figure(setting.figure("learners"), title, caption, [panel])


def detra_example(study: str, cases: list[SimulatedCase]) -> Iterator[Figure]:
    setting, case = Setting.first(study, cases[0]), cases[0]
    yield figure_3_1(setting)
    yield more_trees(setting)
    parts = error_charts.error_parts(setting.figure("errors"), case)
    yield renamed(parts, setting, "What the error on motor claims is made of")
    variance = error_charts.variance_parts(setting.figure("variance"), case, fit_charts.rho_panel(case))
    yield renamed(variance, setting, variance.title)
    yield best_single(setting)
    yield by_learner(setting, "Single and bagged error, by depth")
    yield sample_figures.steadiness(setting)
    yield renamed(fit_charts.explorer(study, case), setting, "Build a bag on motor claims")


def learner_comparison(study: str, cases: list[SimulatedCase]) -> Iterator[Figure]:
    yield by_learner(Setting.first(study, cases[0]), "Bagging a tree and a straight line")
