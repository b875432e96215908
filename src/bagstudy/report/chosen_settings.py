"""The settings of a table's best bag and best single model, in words."""

from collections.abc import Iterator

from bagstudy.learners.trees import Tree
from bagstudy.measures.answer import edges
from bagstudy.measures.case import TableCase
from bagstudy.measures.choices import Choice
from bagstudy.measures.models import Model
from bagstudy.report import findings, wording

MOST_TIED = 4


def choice(case: TableCase, chosen: Choice) -> Iterator[str]:
    model, others = chosen.model, len(chosen.tried) - 1
    learner = findings.describe(case.learner_of(model))
    learner = learner if case.is_search else f"“{model.learner}”, which is {learner}"
    if model.resample:
        yield f"The best bag has {wording.counted(model.trees or 0, 'member')}, and each is {learner}."
        yield f"Each member's resample draws {resample(model)}."
    else:
        yield f"The best single model is {learner}."
    if not others:
        yield "No other setting was tried."
    elif not chosen.tied:
        yield f"This setting is clearly ahead of the {wording.counted(others, 'other')} tried."
    elif case.is_search or len(chosen.tied) > MOST_TIED:
        yield (
            f"Of the {others} other settings tried, {len(chosen.tied)} "
            f"{'is' if len(chosen.tied) == 1 else 'are'} tied with this one: these rows cannot "
            "tell them apart."
        )
    else:
        tied = wording.listed(name(case, each) for each in chosen.tied)
        yield f"This setting is tied with {tied}: these rows cannot tell them apart."
    ends = [
        f"the {'highest' if edge.is_highest else 'lowest'} {edge.setting}" for edge in edges(case, chosen)
    ]
    if ends and not case.is_search:
        yield f"It has {wording.listed(ends)} that you tried, so a setting beyond those may do better."


def cannot_split_a_half(case: TableCase) -> bool:
    """Whether the best single model is a tree that needs more rows for its first split than a half has."""
    learner = case.learner_of(case.choices.single.model)
    return isinstance(learner, Tree) and learner.settings.min_samples_split > case.half


def resample(model: Model) -> str:
    return str(model.resample).replace("% ", "% of the training rows, ", 1)


def name(case: TableCase, model: Model) -> str:
    """The default search's trees are described, since their names are not the user's."""
    learner = findings.describe(case.learner_of(model)) if case.is_search else f"“{model.learner}”"
    return f"{learner} (resamples of {model.resample})" if model.resample else learner
