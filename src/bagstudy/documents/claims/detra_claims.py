"""The checks of the Detra note's claims."""

import math
from collections.abc import Iterator

from bagstudy.bagging import bag_sizes
from bagstudy.documents.bootstrap import Bootstrap
from bagstudy.documents.claims import best_tree
from bagstudy.documents.claims.comparing import above, equal, small, words
from bagstudy.documents.claims.verdicts import ERROR_MARGIN, Check, Comparison
from bagstudy.documents.settings import Setting
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.models import Model
from bagstudy.report import wording

EVEN, ODD = 0, 1
SHARE, SHARE_MARGIN = 0.632, 0.002
OTHER_REPLICATES = "The two sides come from different training sets."
SINGLE_ERROR, SINGLE_VARIANCE = "the single model's excess error", "the single tree's variance"


def errors(setting: Setting) -> Iterator[Check]:
    """What holds for any learner under either loss: D1, D2 and D9."""
    case, single, name, figure = setting.case, setting.single, setting.name, setting.figure("errors")
    exact, training, validation = (
        case.get(single, measure)
        for measure in ("excess_error", "training_error_vs_truth", "validation_error_vs_truth")
    )
    optimism = above("the generalization error minus the training error", exact, training, exact)
    yield Check("D1", name, "direction", [optimism], figure, scale=SINGLE_ERROR)
    right, wrong = (
        equal(f"the {rows} error minus the sum of residual and estimation error", value, exact, ERROR_MARGIN)
        for rows, value in (("validation", validation), ("training", training))
    )
    yield Check("D2", name, "equality", [right], figure, scale=SINGLE_ERROR, wrong=(wrong,))
    losses = {"excess_error": case.family.loss_name}
    losses |= {} if case.family.has_squared_loss else {"mean_squared_error": "squared error"}
    for measure, loss in losses.items():
        gains = _over_other_members(setting, measure, "excess error", case.get(single, measure))
        note = "The members are trees that are not in the bag."
        where = f"{name}, under {loss}"
        yield Check("D9", where, "direction", gains, setting.figure("trees"), note, scale=SINGLE_ERROR)


def _over_other_members(setting: Setting, measure: str, name: str, scale: Estimate) -> list[Comparison]:
    return [
        Comparison(
            f"a member's {name} minus that of a bag of {trees}",
            -setting.get(setting.case.bag(trees=trees), f"{measure}_vs_other_members"),
            scale=scale.value,
        )
        for trees in bag_sizes(setting.case.bagging.trees)[1:-1] or [2]
    ]


def share_held(bootstrap: Bootstrap) -> Iterator[Check]:
    gaps = {
        n: Comparison(f"the share held of {n:,} rows, minus {SHARE}", share - SHARE, SHARE_MARGIN)
        for n, share in bootstrap.shares.items()
    }
    large = [gap for n, gap in gaps.items() if n >= 1000]
    wrong = (gaps[min(gaps)],)
    yield Check("D4", "Samples of 1,000 rows or more", "equality", large, "bootstrap-share", wrong=wrong)


def example(setting: Setting) -> Iterator[Check]:
    yield from errors(setting)
    yield from _same_bias(setting)
    yield from _variance(setting)
    case, name, figure = setting.case, setting.name, setting.figure("trees")
    single = case.get(setting.single, "excess_error")
    member = case.get(setting.member, "excess_error")
    worse = above("a member's excess error minus the single tree's", member, single, single)
    yield Check("D10", name, "direction", [worse], figure, scale=SINGLE_ERROR)
    gains = [
        above(
            f"the single tree's excess error minus that of a bag of {trees}",
            single,
            case.get(case.bag(trees=trees), "excess_error"),
            single,
        )
        for trees in bag_sizes(case.bagging.trees)[3:] or [4]
    ]
    note = best_tree.from_when(setting, [setting.single])
    yield Check("D11", name, "direction", gains, figure, note, scale=SINGLE_ERROR)
    yield from best_tree.checks(setting)


def member_bias(setting: Setting, figure: str, extension: bool) -> Iterator[Check]:
    """D6. Without a signal no model has any bias, so there is nothing to compare."""
    measures = ["squared_bias"]
    measures += ["deviance_bias"] * (not extension and not setting.case.family.has_squared_loss)
    for measure in measures * setting.case.has_signal:
        member, single = (setting.get(model, measure) for model in (setting.member, setting.single))
        larger = max(member, single, key=lambda bias: abs(bias.value))
        more = above(f"a member's {words(measure)} minus the single tree's", member, single, larger)
        name, note = setting.name + f": {words(measure)}" * (len(measures) > 1), ""
        if larger.se > 0 and not (larger.sign() or more.difference.sign()):
            share = wording.percent(larger.interval()[1] / setting.get(setting.single, "excess_error").value)
            note = f"Neither has a bias that can be told from 0. It is at most {share} of {SINGLE_ERROR}."
            more = more._replace(scale=math.nan)  # a share of nothing would mislead
        yield Check("D6", name, "direction", [more], figure, note, extension, "the larger of the two")


def _same_bias(first: Setting) -> Iterator[Check]:
    """D3 and D5 hold for any learner. A bias can be measured to a tenth only where it is large."""

    def weight(setting: Setting) -> float:
        return (setting.get(setting.single, "squared_bias") / setting.get(setting.single, "variance")).value

    setting = max((first._replace(learner=learner) for learner in first.case.learners), key=weight)
    note, figure = OTHER_REPLICATES, first.figure("errors")
    if setting.learner is not first.learner:
        note += (
            " This is the depth with the most bias. The squared bias of the note's own tree is only "
            f"{wording.percent(weight(first))} of its variance, which is too little to measure so finely."
        )

    def check(claim: str, name: str, bias: Estimate, others: dict[str, Estimate]) -> Check:
        gaps = [equal(f"the squared bias of {k} minus that of {name}", v, bias) for k, v in others.items()]
        wrong = (equal(f"0 minus the squared bias of {name}", Estimate(0), bias),)
        where, scale = setting.name + ": the bias" * (claim == "D3"), "the squared bias"
        return Check(claim, where, "equality", gaps, figure, note, scale=scale, wrong=wrong)

    averages = {
        f"an average of {average.trees} independent trees": setting.get(average, "squared_bias", ODD)
        for average in _independent(setting)
    }
    yield check("D3", "the single tree", setting.get(setting.single, "squared_bias", EVEN), averages)
    member = {"one member": setting.get(setting.member, "first_tree_squared_bias", ODD)}
    yield check("D5", "the bag", setting.get(setting.bag, "squared_bias", EVEN), member)


def _independent(setting: Setting) -> list[Model]:
    """Averages over the note's range of B, as far as the run has enough training sets."""
    first, *more = (Model(setting.learner.name, "independent", None, trees) for trees in (2, 5, 10))
    return [first, *(model for model in more if (model, "variance") in setting.case.halves[ODD])]


def _variance(setting: Setting) -> Iterator[Check]:
    case, name, figure = setting.case, setting.name, setting.figure("variance")
    single, member, total = setting.single, setting.member, case.bagging.trees

    def divided(what: str, model: Model) -> Comparison:
        label = f"the variance of {what}, minus the single tree's divided by {model.trees}"
        expected = case.get(single, "variance", EVEN) / (model.trees or 1)
        return equal(label, case.get(model, "variance", ODD), expected)

    def formula(trees: int, rho: Estimate, what: str) -> Comparison:
        expected = case.get(member, "variance", EVEN) * (rho + (Estimate(1) - rho) / trees)
        measured = case.get(case.bag(trees=trees), "variance", ODD)
        return equal(f"the variance of a bag of {trees}, minus {what}", measured, expected)

    def identity(claim: str, part: str, gaps: list[Comparison], wrong: Comparison) -> Check:
        check = Check(claim, f"{name}: {part}", "equality", gaps, figure, OTHER_REPLICATES)
        return check._replace(scale="the variance by formula", wrong=(wrong,))

    averages = [
        divided(f"an average of {average.trees} independent trees", average)
        for average in _independent(setting)
    ]
    yield identity("D3", "the variance", averages, divided("a bag of 2", case.bag(trees=2)))
    rho, sizes = case.get(member, "rho", EVEN), sorted({min(5, total), min(10, total), total})
    gaps = [formula(trees, rho, "the formula") for trees in sizes]
    yield identity("D7", "the formula", gaps, formula(sizes[0], Estimate(0), "the formula with ρ = 0"))

    variance = case.get(single, "variance")
    # With their common bias, a bag and a member differ in variance as they do in squared error.
    measure = "excess_error" if case.family.has_squared_loss else "mean_squared_error"
    bound = _over_other_members(setting, measure, "variance", variance)
    yield Check("D7", f"{name}: the bound", "direction", bound, figure, scale=SINGLE_VARIANCE)
    more = above(
        "a member's variance minus the single tree's", case.get(member, "variance"), variance, variance
    )
    yield Check("D8", name, "direction", [more], figure, scale=SINGLE_VARIANCE)
    label = f"the single tree's variance minus that of a bag of {total}"
    less = above(label, variance, case.get(setting.bag, "variance"), variance)
    yield Check("D13", name, "direction", [less], figure, scale=SINGLE_VARIANCE)


def unstable_learner(setting: Setting) -> Iterator[Check]:
    """D14. That bagging leaves a line alone is our extension."""
    single, figure = setting.get(setting.single, "excess_error"), setting.figure("learners")
    if not setting.is_line:
        bag = setting.get(setting.bag, "excess_error")
        gain = above("the single model's excess error minus the bag's", single, bag, single)
        yield Check("D14", setting.name, "direction", [gain], figure, scale=SINGLE_ERROR)
        return
    # A finite bag adds resampling noise to any learner; the claim is about what averaging does.
    right, wrong = (
        small(
            f"{what} excess error minus the single model's",
            setting.get(setting.member, measure) - single,
            single,
            ERROR_MARGIN,
        )
        for what, measure in (("the endless bag's", "limit_excess_error"), ("a member's", "excess_error"))
    )
    note = "A straight line has little variance, so here the check is that bagging changes nothing."
    yield Check("D14", setting.name, "equality", [right], figure, note, True, SINGLE_ERROR, wrong=(wrong,))
