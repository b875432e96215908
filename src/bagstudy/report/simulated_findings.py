"""The sentences that open the chapter of a simulated study. Each is true whatever the results."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from bagstudy.measures import contests
from bagstudy.measures.case import SimulatedCase
from bagstudy.measures.effects import Effect, effects
from bagstudy.measures.estimate import Estimate
from bagstudy.measures.models import CONSTANT, TRUTH, Model
from bagstudy.report import wording
from bagstudy.study.scenarios import FeatureSpec
from bagstudy.study.sweeps import Swept

MOST_SENTENCES = 6  # about the winners; beyond these, the table says it


def readable(name: str | Swept) -> str:
    """A scenario or a learner, with the values that a sweep gave it."""
    base, values = Swept.of(name) if isinstance(name, str) else name
    pairs = [f"{key}\u00a0=\u00a0{value.replace('null', 'no limit')}" for key, value in values.items()]
    return f"{base} ({', '.join(pairs)})" if pairs else base


def by_sweep(names: Iterable[str]) -> Iterator[tuple[str, str, dict[str, str]]]:
    """For each entry of the study file: its name, its first value's name, and what its sweeps list."""
    for base, run in groupby(names, lambda name: Swept.of(name).base):
        own = list(run)
        values = [Swept.of(name).values for name in own]
        lists = {key: dict.fromkeys(each.get(key, "") for each in values) for key in values[0]}
        yield (
            base,
            own[0],
            {key: wording.listed(each).replace("null", "no limit") for key, each in lists.items()},
        )


def replicates(cases: list[SimulatedCase], learner: str) -> str:
    return " or ".join(dict.fromkeys(f"{case.replicates_of[learner]:,}" for case in cases))


def features(name: str, spec: FeatureSpec) -> str:
    """One entry of the study file's features."""
    names = spec.names(name)
    subject = f"{names[0]} to {names[-1]} are each" if len(names) > 1 else f"{names[0]} is"
    if spec.formula:
        return f"{subject} {spec.formula}"
    if spec.levels:
        return f"{subject} one of {len(spec.levels):,} categories"
    if ends := spec.integers or spec.uniform:
        kind = "whole number" if spec.integers else "number"
        return f"{subject} a {kind} from {ends[0]:g} to {ends[1]:g}, evenly spread"
    mean, sd = spec.normal or (0, 1)
    linked = f", and any two correlate at {spec.correlation or 0:g}" * bool(spec.correlation)
    linked += f", and neighbours correlate at {spec.autocorrelation or 0:g}" * bool(spec.autocorrelation)
    return f"{subject} normal with the mean {mean:g} and the standard deviation {sd:g}{linked}"


def place(case: SimulatedCase) -> str:
    return f"{readable(case.scenario)} with {case.train_size:,} rows"


def model(case: SimulatedCase, named: Model) -> str:
    if named == CONSTANT:
        return "the constant model"
    learner = f" “{readable(str(named.learner))}”" * (len(case.replicates_of) > 1)
    if not named.resample:
        return f"the single model{learner}"
    drawing = f" that draws {named.resample}" * (len(case.bagging.resamples) > 1)
    return f"the bag{' of' * bool(learner)}{learner}{drawing}"


def against(effect: Effect) -> str:
    """Completes "Its excess error is … the other's", with the interval that decides."""
    if not (ends := effect.relative_interval):
        return wording.change(effect.change)
    if not effect.change.sign:
        lower, higher = (wording.percent(abs(end)) for end in ends)
        return f"somewhere from {lower} lower to {higher} higher (95% interval) than"
    sizes = " to ".join(wording.percent(end) for end in sorted(end * effect.change.sign for end in ends))
    return wording.change(effect.change).replace(" than", f" (95% interval: {sizes}) than")


def opening(cases: list[SimulatedCase]) -> list[str]:
    """What to use, what it gains, and how sure that is."""
    return _of_one(cases[0]) if len(cases) == 1 else [*_by_learner(cases), *_winners(cases), *_range(cases)]


def _of_one(case: SimulatedCase) -> list[str]:
    duels = contests.contest(case)
    winner, nearest = duels[0].bag, duels[0]
    sentences = [f"{wording.capitalised(model(case, winner))} has the lowest error."]
    other_kind = next((duel for duel in duels if duel.single.kind not in (winner.kind, "constant")), nearest)
    for duel in {each.single: each for each in (other_kind, nearest)}.values():
        is_among_many = duel.single != CONSTANT and len(case.replicates_of) > 1
        role = (
            "the next best"
            if duel is nearest
            else f"the best {'bag' if duel.single.resample else 'without bagging'}"
        )
        sentences.append(
            f"Its excess error is {against(duel)} that of {model(case, duel.single)}"
            f"{f', {role}' * is_among_many}."
        )
    return [" ".join(sentences)]


def _by_learner(cases: list[SimulatedCase]) -> list[str]:
    """Where bagging helps some learners more often than others."""
    helped: dict[str, list[bool]] = {}
    for effect in effects(list(cases)):
        helped.setdefault(Swept.of(str(effect.bag.learner)).base, []).append(effect.change.sign < 0)
    if len({sum(each) / len(each) for each in helped.values()}) == 1 or len(helped) > MOST_SENTENCES:
        return []
    counts = (f"“{name}” in {sum(each) or 'none'} of {len(each)}" for name, each in helped.items())
    return [f"By learner, it helps {wording.listed(counts)}."]


def _winners(cases: list[SimulatedCase]) -> list[str]:
    nearest = {id(case): contests.contest(case)[0] for case in cases}
    if len({duel.bag for duel in nearest.values()}) == 1:
        clear = sum(bool(duel.change.sign) for duel in nearest.values())
        lead = {0: "in none of them", len(cases): "in each"}.get(clear, f"in {clear} of them")
        return [
            f"{wording.capitalised(model(cases[0], nearest[id(cases[0])].bag))} has the lowest error in all "
            f"{len(cases)} cases, and is clearly ahead of the next best model {lead}.".replace(
                "all 2 ", "both "
            )
        ]
    sweeps = contests.of_scenarios(cases)
    sweeps = [each for each in sweeps if each.key == sweeps[0].key]
    told: dict[str, list[str]] = {}  # where each account holds
    for sweep in sweeps:
        runs = groupby(sweep.cases.items(), lambda pair: _outcome(nearest[id(pair[1])]))
        parts = [
            f"where {sweep.key} is {wording.listed(v for v, _ in run)}, {outcome}" for outcome, run in runs
        ]
        account = "; ".join(parts)
        told.setdefault(account, []).append(f"the scenario {readable(sweep.rest)}")
    swept = {id(case) for sweep in sweeps for case in sweep.cases.values()}
    for case in (case for case in cases if id(case) not in swept):
        told.setdefault(_outcome(nearest[id(case)]), []).append(place(case))
    sentences = [f"In {wording.listed(places)}, {account}." for account, places in told.items()]
    lead = "The model with the lowest error changes from case to case."
    return [" ".join([lead, *sentences * (len(sentences) <= MOST_SENTENCES)])]


def _outcome(duel: Effect) -> str:
    case = duel.case
    assert isinstance(case, SimulatedCase)
    if duel.change.sign:
        return f"{model(case, duel.bag)} is clearly best"
    both = sorted(model(case, each) for each in (duel.bag, duel.single))
    return f"{wording.listed(both)} are best, and cannot be told apart"


def _range(cases: list[SimulatedCase]) -> list[str]:
    known = [each for each in effects(list(cases)) if each.errors[1].value > 0]
    scope = (
        "Leaving aside the settings where a constant does as well, bagging"
        if any(each.is_idle for each in known)
        else "Bagging"
    )
    if not (known := [each for each in known if not each.is_idle]):
        return []
    ordered = sorted(known, key=lambda each: each.relative.value)
    sentences = []
    for effect, start in ((ordered[0], f"{scope} does best"), (ordered[-1], "It does worst"))[: len(ordered)]:
        assert isinstance(effect.case, SimulatedCase)
        learner = f", for “{readable(str(effect.bag.learner))}”" * (len(effect.case.learners) > 1)
        sentences.append(
            f"{start} in {place(effect.case)}{learner}: the bag's excess error is "
            f"{against(effect)} the single model's."
        )
    if len(cases[0].bagging.resamples) > 1:
        sentences.append(f"These gains are those of bags that draw {cases[0].bagging.featured}.")
    return [" ".join(sentences)]


def votes(case: SimulatedCase) -> str:
    """For the first learner: its mean probability against its majority vote."""
    bag = case.bag()
    best, single, mean = (case.get(each, "misclassification_error") for each in (TRUTH, case.single(), bag))
    vote = case.get(bag, "vote_misclassification_error")
    winner = {
        1: "Averaging is clearly better",
        0: "Neither way is clearly better",
        -1: "Voting is clearly better",
    }
    return (
        f"The bag names the wrong class for {wording.share(mean.value)} of new rows if it averages its "
        f"members' probabilities, and for {wording.share(vote.value)} if they vote. "
        f"{winner[(vote - mean).sign()]}"
        f"{_difference(vote - mean)}. The single model is wrong for {wording.share(single.value)}, and the "
        f"true model for {wording.share(best.value)}."
    )


def _difference(estimate: Estimate) -> str:
    if not estimate.se > 0:
        return ""
    lower, upper = (wording.points(end, wording.places(estimate.se)) for end in estimate.interval())
    return f" (95% interval of the vote's error less the average's: {lower} to {upper} percentage points)"
