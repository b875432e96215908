"""What bagging does over all the documents' settings, with each counted once."""

from typing import NamedTuple

from bagstudy.documents.settings import Parts, Setting, settings
from bagstudy.measures.effects import Effect
from bagstudy.measures.models import CONSTANT
from bagstudy.report import wording


class SettingGroups(NamedTuple):
    """Trees on pure noise stand apart, since there the best model is no tree at all."""

    signal: list[Setting]
    noise: list[Setting]
    lines: list[Setting]

    @classmethod
    def of(cls, parts: Parts) -> "SettingGroups":
        once = [setting for setting in settings(parts) if not setting.is_repeat]
        trees = [setting for setting in once if not setting.is_line]
        return cls(
            [setting for setting in trees if setting.case.has_signal],
            [setting for setting in trees if not setting.case.has_signal],
            [setting for setting in once if setting.is_line],
        )

    def effects(self, group: list[Setting]) -> list[Effect]:
        return [Effect(each.case, each.bag, each.single, sum(map(len, self))) for each in group]


def in_short(groups: SettingGroups) -> str:
    effects = groups.effects(groups.signal)
    if not (better := [effect for effect in effects if effect.change.sign < 0]):
        return ""
    text = f"A bag clearly beats one tree in {_of(len(better), len(effects))} with a pattern to learn"
    beaten = sum(effect.against_constant.sign > 0 for effect in better)
    return text + (f", though in {beaten} a constant prediction beats both." if beaten else ".")


def _of(count: int, total: int) -> str:
    if count == total > 1:
        return f"all {total} settings"
    return f"{count or 'none'} of {wording.counted(total, 'setting')}"


def with_signal(groups: SettingGroups) -> str:
    if not (effects := groups.effects(groups.signal)):
        return ""
    text = f"Where the data have a pattern to learn, or signal, {_lowers(effects)}."
    if harmed := sum(effect.change.sign > 0 for effect in effects):
        text += f" It clearly raises it in {harmed}."
    if beaten := sum(effect.against_constant.sign > 0 for effect in effects):
        text += f" In {beaten} of these settings a constant, the mean of the training rows, "
        text += "is still better than the bag."
    return text


def on_noise(groups: SettingGroups) -> str:
    if not (effects := groups.effects(groups.noise)):
        return ""
    text = f"On pure noise, {_lowers(effects)}."
    beaten = [effect for effect in effects if effect.against_constant.sign > 0]
    if times := [(each.errors[0] / each.case.get(CONSTANT, "excess_error")).value for each in beaten]:
        span = " to ".join(dict.fromkeys(wording.number(end, 2) for end in (min(times), max(times))))
        where = "there" if len(beaten) == len(effects) else f"in {len(beaten)} of them"
        text += (
            f" But that only undoes part of the tree's own mistake: {where} the bag still has {span} times "
        )
        text += "the excess error of a constant."
    return text


def _lowers(effects: list[Effect]) -> str:
    gains = [-effect.relative.value for effect in effects if effect.change.sign < 0]
    where = _of(len(gains), len(effects))
    span = " to ".join(dict.fromkeys(map(wording.percent, (min(gains), max(gains))))) if gains else ""
    return f"bagging clearly lowers a tree's excess error in {where}" + f", by {span}" * bool(span)
