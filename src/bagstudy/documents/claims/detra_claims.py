"""The checks of the Detra note's claims."""

from collections.abc import Iterator

from bagstudy.bagging import bag_sizes
from bagstudy.documents.bootstrap import Bootstrap
from bagstudy.documents.claims.comparing import above, case_name, nil, words
from bagstudy.documents.claims.verdicts import Check, Comparison
from bagstudy.learners.named_estimator import NamedEstimator
from bagstudy.measures.case import SimulatedCase
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.models import Model
from bagstudy.report.charts.names import figure_name

EVEN, ODD = 0, 1
SHARE, SHARE_MARGIN = 0.632, 0.002
OTHER_REPLICATES = "The two sides come from different replicates."


def errors(study: str, case: SimulatedCase) -> Iterator[Check]:
    """What holds for any learner under either loss: D1, D2 and D9."""
    single, name, figure = case.single(), case_name(study, case), figure_name(study, "errors")
    excess = case.get(single, "excess_error")
    optimism = excess - case.get(single, "training_error_vs_truth")
    yield Check(
        "D1",
        name,
        "direction",
        [Comparison("generalization − training error", optimism, single=excess.value)],
        figure,
    )
    gap = case.get(single, "validation_error_vs_truth") - excess
    yield Check(
        "D2",
        name,
        "equality",
        [nil(case, "excess_error", gap, "validation − (residual + estimation)")],
        figure,
    )
    scales = {"excess_error": None} | (
        {} if case.family.has_squared_loss else {"mean_squared_error": "squared error"}
    )
    for measure, loss in scales.items():
        gains = [
            Comparison(
                f"{words(measure)}: member − bag of {trees}",
                -case.get(case.bag(trees=trees), f"{measure}_vs_other_members"),
                single=case.get(single, measure).value,
            )
            for trees in bag_sizes(case.bagging.trees)[1:-1] or [2]
        ]
        note = "The members are trees that are not in the bag."
        yield Check("D9", case_name(study, case, loss), "direction", gains, figure_name(study, "trees"), note)


def share_held(bootstrap: Bootstrap) -> Iterator[Check]:
    large = [
        Comparison(f"share held − 0.632, n = {n:,}", share - SHARE, SHARE_MARGIN)
        for n, share in bootstrap.shares.items()
        if n >= 1000
    ]
    yield Check("D4", "n from 1,000", "equality", large, "bootstrap-share")


def example(study: str, case: SimulatedCase) -> Iterator[Check]:
    yield from errors(study, case)
    yield from _bias(study, case)
    yield from _variance(study, case)
    single, name, figure = case.single(), case_name(study, case), figure_name(study, "trees")
    yield Check(
        "D10",
        name,
        "direction",
        [above(case, "excess_error", case.member(), single, "member − single")],
        figure,
    )
    gains = [
        above(case, "excess_error", single, case.bag(trees=b), f"single − bag of {b}")
        for b in bag_sizes(case.bagging.trees)[3:] or [4]
    ]
    yield Check("D11", name, "direction", gains, figure, _from_when(case, case.learner.name, [single]))
    yield from _best_single(study, case)


def _bias(study: str, case: SimulatedCase) -> Iterator[Check]:
    name, figure = case_name(study, case, "squared scale"), figure_name(study, "errors")
    gap = case.get(case.bag(), "squared_bias", EVEN) - case.get(case.member(), "first_tree_squared_bias", ODD)
    yield Check(
        "D5", name, "equality", [nil(case, "squared_bias", gap, "bag − one member")], figure, OTHER_REPLICATES
    )
    for measure, loss in (("squared_bias", "squared scale"), ("deviance_bias", None))[
        : 1 + (not case.family.has_squared_loss)
    ]:
        more = above(case, measure, case.member(), case.single(), "member − single")
        yield Check("D6", case_name(study, case, loss), "direction", [more], figure)


def _variance(study: str, case: SimulatedCase) -> Iterator[Check]:
    single, member, total = case.single(), case.member(), case.bagging.trees
    name, figure = case_name(study, case, "squared scale"), figure_name(study, "variance")
    independent = []
    for trees in (5, 10, 20):
        average = Model(case.learner.name, "independent", None, trees)
        if trees == 5 or (average, "variance") in case.halves[ODD]:
            variance = case.get(average, "variance", ODD) - case.get(single, "variance", EVEN) / trees
            bias = case.get(average, "squared_bias", ODD) - case.get(single, "squared_bias", EVEN)
            independent += [nil(case, "variance", variance, f"average of {trees} − single / {trees}")]
            independent += [nil(case, "squared_bias", bias, f"average of {trees} − single")]
    yield Check("D3", name, "equality", independent, figure, OTHER_REPLICATES)

    rho, spread = case.get(member, "rho", EVEN), case.get(member, "variance", EVEN)
    formula = [
        nil(
            case,
            "variance",
            case.get(case.bag(trees=b), "variance", ODD) - spread * (rho + (Estimate(1) - rho) / b),
            f"bag of {b} − formula",
        )
        for b in sorted({min(5, total), min(10, total), total})
    ]
    yield Check("D7", f"{name}: the formula", "equality", formula, figure, OTHER_REPLICATES)
    # With their common bias, a bag and a member differ in variance as they do in squared error.
    measure = "excess_error" if case.family.has_squared_loss else "mean_squared_error"
    scale = case.get(single, "variance").value
    bound = [
        Comparison(
            f"variance: member − bag of {b}",
            -case.get(case.bag(trees=b), f"{measure}_vs_other_members"),
            single=scale,
        )
        for b in bag_sizes(total)[1:-1] or [2]
    ]
    yield Check("D7", f"{name}: the bound", "direction", bound, figure)
    yield Check("D8", name, "direction", [above(case, "variance", member, single, "member − single")], figure)
    yield Check(
        "D13",
        name,
        "direction",
        [above(case, "variance", single, case.bag(), f"single − bag of {total}")],
        figure,
    )


def _best_single(study: str, case: SimulatedCase) -> Iterator[Check]:
    """The bag must beat every single tree, so that picking the best of them needs no allowance of its own."""
    singles = [case.single(learner.name) for learner in case.learners]
    best = min(singles, key=lambda single: case.get(single, "excess_error").value)
    for learner in dict.fromkeys([case.learner.name, str(best.learner)]):
        label = f"− bag of {case.bagging.trees}"
        gains = [
            above(case, "excess_error", single, case.bag(learner), f"single {single.learner} {label}")
            for single in singles
        ]
        note = _from_when(case, learner, singles)
        if learner == case.learner.name:
            note = f"The single tree with the lowest error is {best.learner}. {note}"
        yield Check(
            "D12",
            f"{case_name(study, case)}: the {learner} bag",
            "direction",
            gains,
            figure_name(study, "learners"),
            note,
        )


def _from_when(case: SimulatedCase, learner: str, singles: list[Model]) -> str:
    """From which B on the bag stays ahead of all these single trees."""
    steps = bag_sizes(case.bagging.trees)
    gains = {
        b: [
            case.get(s, "excess_error") - case.get(case.bag(learner, trees=b), "excess_error")
            for s in singles
        ]
        for b in steps
    }
    ahead = [
        b for b in steps if all(gain.value > 0 for later in steps if later >= b for gain in gains[later])
    ]
    clear = [
        b
        for b in steps
        if all(gain.sign(len(steps)) > 0 for later in steps if later >= b for gain in gains[later])
    ]
    if not ahead:
        return f"The {learner} bag is not ahead by B = {steps[-1]}."
    if not clear:
        return f"The {learner} bag is ahead from B = {ahead[0]}, but not clearly."
    return f"The {learner} bag is ahead from B = {ahead[0]}" + (
        ", and clearly so." if ahead == clear else f", and clearly from B = {clear[0]}."
    )


def learners(study: str, case: SimulatedCase) -> Iterator[Check]:
    figure = figure_name(study, "learners")
    gains = {}
    for learner in case.learners:
        single, bag, name = (
            case.single(learner.name),
            case.bag(learner.name),
            f"{case_name(study, case)}: {learner.name}",
        )
        gains[learner.name] = Estimate(1) - case.get(bag, "excess_error_over_single")
        if not (isinstance(learner, NamedEstimator) and learner.path.startswith("sklearn.linear_model.")):
            yield Check(
                "D14", name, "direction", [above(case, "excess_error", single, bag, "single − bag")], figure
            )
            continue
        # A finite bag adds resampling noise to any learner; the claim is about what averaging does.
        gap = case.get(case.member(learner.name), "limit_excess_error") - case.get(single, "excess_error")
        yield Check(
            "D14",
            name,
            "equality",
            [nil(case, "excess_error", gap, "endless bag − single", learner=learner.name)],
            figure,
        )
        if learner is not case.learner:
            more = Comparison(
                f"share of error removed: {case.learner.name} − {learner.name}",
                gains[case.learner.name] - gains[learner.name],
            )
            yield Check(
                "D14", f"{name} against {case.learner.name}", "direction", [more], figure, extension=True
            )
