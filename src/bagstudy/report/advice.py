"""The answer of a study of a table, in plain sentences. Each is true whatever the results."""

from collections.abc import Iterator

from bagstudy.measures.answer import Answer, Standing, edges
from bagstudy.measures.case import TableCase
from bagstudy.measures.choices import Choice
from bagstudy.measures.models import Model
from bagstudy.report import findings, labels, wording

MOST_TIED = 4
NEARLY_ALL = 0.99


def headline(found: Answer) -> str:
    """Says both whether the bag beats the single model, and whether anything clearly beats the bag."""
    verdict = found.verdict
    if verdict.word == "helps":
        first = "Bagging helps on this table" + ", though only just" * verdict.is_marginal
    elif verdict.word == "hurts":
        first = "Bagging does harm on this table" + ", though only just" * verdict.is_marginal
    elif verdict.beats_constant:
        first = "No clear gain from bagging on this table"
    else:
        first = "No clear gain: the best bag does not clearly beat a constant"
    if ahead := [labels.in_sentence(each.model) for each in found.ahead]:
        link = ", but" if verdict.word == "helps" else ", and"
        return f"{first}{link} {wording.listed(ahead)} clearly beat{'s' * (len(ahead) == 1)} the bag."
    return f"{first}. No rival clearly beats the bag." if len(found.standings) > 3 else f"{first}."


def recommendation(case: TableCase, found: Answer) -> Iterator[str]:
    best, bag, single = found.best, found.of("bag"), found.of("single")
    if case.event:
        yield f"The models predict the probability that {case.source.data.response} is “{case.event}”."
    if case.usual_class and case.usual_class[1] >= NEARLY_ALL and not found.beats_constant:
        usual, share = case.usual_class
        yield (
            f"Both the best bag and the best single model predict one class, “{usual}”, for "
            f"{'every row' if share == 1 else 'nearly every row'}, so the share of wrong classes cannot "
            "tell them apart."
        )
        if len(case.classes) == 2:
            yield "To compare how well they predict probabilities, write family: binomial."
        else:
            yield (
                "To compare how well they predict the probability of one class, compute a column of two "
                "values for it and write family: binomial."
            )
        return
    if not found.beats_constant:
        yield (
            "None of the models clearly beats a constant, which gives every row the same prediction, so "
            "these rows do not justify anything more."
        )
    else:
        yield f"Use {labels.in_sentence(best.model)}: it has the lowest error on rows that it has not seen."
        if close := [labels.in_sentence(each.model) for each in found.level_with_best]:
            either = "that" if len(close) == 1 else "any of those"
            yield (
                f"Its lead over {wording.listed(close)} is within the noise, so {either} would do about as "
                "well."
            )
    yield f"A model's gain is the share of a constant's error ({case.family.loss_name}) that it removes."
    yield (
        f"The best bag gains {wording.share(bag.gain.value)} and the best single model "
        f"{wording.share(single.gain.value)}, {_difference(single, of_bag=True)}."
    )
    if best.model.kind in ("glm", "rival"):
        subject = wording.capitalised(labels.in_sentence(best.model))
        yield f"{subject} gains {wording.share(best.gain.value)}, {_difference(best, of_bag=False)}."
    if found.verdict.is_marginal:
        yield (
            "The verdict on bagging is marginal: it lies so near its threshold that other rows or another "
            "seed could change it."
        )


def _difference(other: Standing, of_bag: bool) -> str:
    lead = -other.lead if of_bag else other.lead
    verb, lead = ("trails", -lead) if lead.value < 0 else ("leads", lead)
    value, low, high = (wording.points(each, lead.se) for each in (lead.value, *lead.interval()))
    subject = f"so the bag {verb}" if of_bag else f"so it {verb} the bag"
    return f"{subject} by {value} percentage points (95% interval: {low} to {high})"


def drift(case: TableCase) -> str:
    def miss(share: float, actual: float, expected: float) -> str:
        size = (
            wording.percent(abs(share))
            if case.family.has_positive_mean
            else wording.number(abs(actual - expected))
        )
        return f"{size} {'higher' if actual > expected else 'lower'}"

    misses = [
        f"{miss(d.share, d.actual.value, d.expected)} "
        f"{f'in {d.period}' if d.period else 'in the held-out rows'}"
        for d in case.drifts
    ]
    return (
        f"There is drift. Compared with what the best bag expected, “{case.source.data.response}” "
        f"was {wording.listed(misses)}. "
        "Every fitted model clearly misses on the same side, so those rows differ from the ones that "
        "trained the models. "
        "Set the overall level from recent experience, whichever model you use."
    )


def choice(case: TableCase, chosen: Choice) -> Iterator[str]:
    yield f"{wording.capitalised(_described(case, chosen.model))}."
    if len(chosen.tried) == 1:
        yield "It is the only one that was tried."
    elif not chosen.tied:
        yield (
            f"It is clearly ahead of the {wording.counted(len(chosen.tried) - 1, 'other')} that "
            f"{'were' if len(chosen.tried) > 2 else 'was'} tried."
        )
    elif case.is_search or len(chosen.tied) > MOST_TIED:
        yield (
            f"Of the {len(chosen.tried) - 1} other settings tried, {len(chosen.tied)} "
            f"{'is' if len(chosen.tied) == 1 else 'are'} tied with it: these rows cannot tell them apart."
        )
    else:
        yield f"It is tied with {wording.listed(map(name, chosen.tied))}: these rows cannot tell them apart."
    if not case.is_search and (
        found := [
            f"the {'highest' if edge.is_highest else 'lowest'} {edge.setting}" for edge in edges(case, chosen)
        ]
    ):
        yield (
            f"It lies at the edge of your grid, with {wording.listed(found)} that you tried, so a wider "
            "grid may do better."
        )


def _described(case: TableCase, model: Model) -> str:
    text = findings.describe(case.learner_of(model))
    text = text if case.is_search else f"“{model.learner}”, which is {text}"
    if not model.resample:
        return text
    return f"{wording.counted(model.trees or 0, 'member')}, on resamples of {model.resample}. Each is {text}"


def name(model: Model) -> str:
    return f"{model.learner}, bagged at {model.resample}" if model.resample else f"{model.learner}, single"
