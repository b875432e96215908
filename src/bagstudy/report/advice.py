"""The answer of a study of a table, in plain sentences. Each is true whatever the results."""

from collections.abc import Iterator

from bagstudy.learners.comparators import ColumnRival
from bagstudy.learners.trees import Tree
from bagstudy.measures.answer import Answer, Standing
from bagstudy.measures.case import TableCase
from bagstudy.measures.models import rival
from bagstudy.report import labels, wording
from bagstudy.report.gains import Gains
from bagstudy.scoring.model_record import Basis

NEARLY_ALL = 0.99
_ROUNDING = 1e-10
_CONSTANT = "a constant, which gives every row the same prediction"
_GLMS = ("glm", "gam")
_IN_SHORT = {
    "glm": "a generalised linear model (GLM), a classic formula with one term for each column",
    "gam": "a generalised linear model (GLM), a classic formula, with a curve for each column of numbers",
    "boosting": "a method that builds up its prediction in many small steps",
}


def headline(found: Answer) -> str:
    """What to use, whether the bag beats the single model, and whether anything clearly beats the bag."""
    verdict, just = found.verdict, ", though only just" * found.verdict.is_marginal
    if found.beats_constant:
        use = f"Use {'a bag' if found.best.name == 'bag' else labels.in_sentence(found.best.model)}."
    else:
        use = "No model clearly beats a constant."
    bagging = {
        "helps": f"Bagging helps on this table{just}",
        "hurts": f"Bagging does harm on this table{just}",
        "unclear": "Bagging brings no clear gain on this table",
    }[verdict.word]
    if found.ahead:
        link, verb = "but" if verdict.word == "helps" else "and", "beat" + "s" * (len(found.ahead) == 1)
        return f"{use} {bagging}, {link} {_listed(found.ahead)} clearly {verb} the bag."
    unbeaten = ", and no other kind of model clearly beats the bag" * bool(_rivals(found))
    return f"{use} {bagging}{unbeaten}."


def parts(case: TableCase, found: Answer) -> dict[str, str]:
    """The recommendation, by the question that each paragraph answers."""
    if case.usual_class and case.usual_class[1] >= NEARLY_ALL and not found.beats_constant:
        first = {"What to do": _one_class(case, *case.usual_class)}
    else:
        first = {"What to use": _use(case, found)}
    paragraphs = first | {
        "What it gains": _gain(case, found),
        "What bagging adds": _bagging(case, found),
        "What beats the bag": _better(found),
    }
    return {question: text for question, sentences in paragraphs.items() if (text := " ".join(sentences))}


def recommendation(case: TableCase, found: Answer) -> Iterator[str]:
    return iter(parts(case, found).values())


def saved_instead(found: Answer, basis: Basis) -> str:
    """What the saved model is, if it is not the one to use."""
    saved = {"chosen_bag": "the best bag", "chosen_single": "the best single model"}.get(basis)
    if not found.beats_constant or basis == f"chosen_{found.best.name}" or basis == "no_trees":
        return ""
    if found.best.name == "single" and basis == "chosen_bag":
        why = "A bag is saved unless it is clearly worse than the single model"
    else:
        why = "Only bagstudy's own trees can be saved"
        if basis == "chosen_bag" and found.of("single").lead.value > 0:
            why += ", and a bag is saved unless it is clearly worse than the single model"
    return (
        f"{why}, so the saved model is {saved or 'the best bag of those'}, and not "
        f"{labels.in_sentence(found.best.model)}."
    )


def _rivals(found: Answer) -> list[Standing]:
    return [each for each in found.standings if each.model.kind in ("glm", "rival")]


def _listed(standings: list[Standing]) -> str:
    return wording.listed(labels.in_sentence(each.model) for each in standings)


def _one_class(case: TableCase, usual: str, share: float) -> Iterator[str]:
    yield (
        f"Both the best bag and the best single model predict one class, “{usual}”, for "
        f"{'every row' if share == 1 else 'nearly every row'}, so the share of wrong classes cannot "
        "tell them apart."
    )
    if len(case.classes) == 2:
        yield "To compare how well they predict probabilities, write family: binomial in the study file."
    else:
        yield (
            "To compare how well they predict the probability of one class, compute a column of two "
            "values for it and write family: binomial in the study file."
        )


def _use(case: TableCase, found: Answer) -> Iterator[str]:
    best, compared = found.best, f"Of the {len(found.standings) - 1} models compared"
    if not found.beats_constant:
        yield f"{compared}, none predicts {labels.target(case)} clearly better than {_CONSTANT}."
        yield "These rows do not justify anything more than that."
        return
    yield f"{compared}, {labels.in_sentence(best.model)} is best at predicting {labels.target(case)}."
    if best.name in _IN_SHORT:
        yield f"It is {_IN_SHORT[best.name]}."
    if close := found.level_with_best:
        which = {1: "that", 2: "either of those"}.get(len(close), "any of those")
        yield f"Its lead over {_listed(close)} could be chance, so {which} would also be a fair choice."
    elif all((each.error - best.error).sign() for each in found.standings[1:]):
        yield "It is clearly ahead of every other."


def _gain(case: TableCase, found: Answer) -> Iterator[str]:
    best, gains = found.best, Gains.of(found)
    if not found.beats_constant:
        return
    less = "fewer mistakes" if case.family.has_classes else "less error"
    yield (
        f"On rows that it has not seen, {labels.in_sentence(best.model)} makes "
        f"{gains.percent(best.gain.value)} {less} than {_CONSTANT}."
    )
    ends = gains.interval(best)
    yield "We call that its gain" + (
        f", and are 95% confident that it lies between {' and '.join(ends)}." if ends else "."
    )
    for tariff in (learner for learner in case.rivals if isinstance(learner, ColumnRival)):
        if (
            standing := next(each for each in found.standings if each.model == rival(tariff.name))
        ) is not best:
            yield f"The rates that you gave as “{tariff.name}” gain {gains.percent(standing.gain.value)}."
            gap = "is clear" if (standing.error - best.error).sign() else "could be chance"
            yield f"Their gap to {labels.in_sentence(best.model)} {gap}."


def _bagging(case: TableCase, found: Answer) -> Iterator[str]:
    bag, single, gains = found.of("bag"), found.of("single"), Gains.of(found)
    of_trees = isinstance(case.learner_of(case.choices.bag.model), Tree)
    if of_trees:
        yield "A tree is a model that sorts rows into groups by yes-or-no questions."
    yield (
        f"Bagging fits many {'trees' if of_trees else 'models'}, each to a random draw of the rows, and "
        f"{'lets them vote' if case.family.has_classes else 'averages them'}; the result is called a bag."
    )
    if not found.beats_constant:
        yield "A model's gain is how much less error than a constant it makes on rows that it has not seen."
    yield (
        f"The best bag gains {gains.percent(bag.gain.value)}, and the best single model, fitted just once, "
        f"gains {gains.percent(single.gain.value)}."
    )
    if any(-each.allowance <= each.gain.value + _ROUNDING < 0 for each in (bag, single)):
        yield "A gain below zero comes here from an allowance for the luck of choosing among many settings."
    lead = gains.lead(-single.lead, "percentage points")
    yield f"With 95% confidence, the bag is {'anywhere from ' * (' behind to ' in lead)}{lead}."
    if found.beats_constant and not found.verdict.beats_constant:
        yield "The bag does not clearly beat the constant."
    if found.verdict.is_marginal:
        leaning = "helps" if found.verdict.difference.value < 0 else "does harm"
        other = f" to say that bagging {leaning}" * (found.verdict.word == "unclear")
        yield (
            "This verdict on bagging is so close that other rows, or other random draws, could change "
            f"it{other}."
        )


def _better(found: Answer) -> Iterator[str]:
    if found.ahead:
        first, *others = found.ahead
        lead = Gains.of(found).lead(first.lead, "percentage points")
        yield f"With 95% confidence, {labels.in_sentence(first.model)} is {lead} of the bag."
        if others:
            yield f"{wording.capitalised(_listed(others))} clearly beat{'s' * (len(others) == 1)} it too."
    elif rivals := _rivals(found):
        yield f"The bag was compared with {_listed(rivals)}, and is not clearly beaten."
    if found.best.name not in _GLMS and any(each.name in _GLMS for each in found.ahead or _rivals(found)):
        yield "A GLM, or generalised linear model, is a classic formula with one term for each column."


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
        f"Compared with what the best bag predicted, “{case.source.data.response}” "
        f"was {wording.listed(misses)}. "
        "Every fitted model clearly misses on the same side, so those rows differ from the ones that "
        "the models learned from. This is called drift. "
        "Whichever model you use, set its overall level from "
        f"{'recent experience' if case.drifts[0].period else 'rows like those that you want to predict'}."
    )
