"""Whether resampling with and without replacement comes to the same, for trees."""

import math

from bagstudy.bagging import Resample
from bagstudy.documents.claims.comparing import equal, small, words
from bagstudy.documents.claims.curves import variance_gap
from bagstudy.documents.claims.verdicts import Check, Comparison
from bagstudy.documents.settings import Setting
from bagstudy.measures.estimate import Estimate
from bagstudy.report.resample_sizes import size, size_and_way

UNLIKE_G = (0.25, 4)  # of the deliberately wrong pair, or the nearest that the study has


def on_average(setting: Setting, measures: tuple[str, ...]) -> Check:
    """S5. Without a signal both biases are 0, and a margin cannot be a share of that."""
    case, pairs = setting.case, setting.case.bagging.matched
    measures = tuple(measure for measure in measures if case.has_signal or "bias" not in measure)

    def get(resample: Resample, measure: str) -> Estimate:
        return case.get(case.bag(resample=resample), measure)

    def gap(replacing: Resample, without: Resample, measure: str) -> Comparison:
        label = f"the {words(measure)} at {size_and_way(without)}, minus that "
        label += "with replacement" if (replacing, without) in pairs else f"at {size_and_way(replacing)}"
        reason = variance_gap(case, without, replacing) if measure == "variance" else ""
        found = equal(label, get(without, measure), get(replacing, measure))
        return found._replace(reason=reason, step="bias" in measure)

    gaps = [gap(*pair, measure) for pair in pairs for measure in measures]
    # The bias of large resamples is too near 0 to measure to a tenth, so a bias's curve is judged as a whole.
    for measure in (measure for measure in measures if pairs and "bias" in measure):
        replacing, without = (sum((get(p[way], measure) for p in pairs), Estimate(0)) for way in (0, 1))
        label = f"the {words(measure)} without replacement minus that with, on average over all sizes"
        gaps.append(equal(label, without / len(pairs), replacing / len(pairs)))
    wrong: tuple[Comparison, ...] = ()
    if len(pairs) > 1:
        large, little = (min(pairs, key=lambda pair: abs(math.log(pair[0].g / g))) for g in UNLIKE_G)
        wrong = tuple(gap(large[0], little[1], measure) for measure in measures)
    check = Check("S5", setting.name, "equality", gaps, setting.figure("resamples"))
    return check._replace(scale="the value with replacement", wrong=wrong)


def on_each_sample(setting: Setting) -> Check:
    """S6. Bags that agreed only on average would be as far apart as those of two different samples."""
    case, distances, unrelated = setting.case, [], []
    for pair in case.bagging.matched:
        one, other = (case.get(case.member(resample=resample), "between_variance") for resample in pair)
        distance = case.get(case.bag(resample=pair[1]), "limit_distance_to_matched")
        label = f"the mean squared distance between the two endless bags of {{}}, at {size(pair[1])}"
        distances.append(small(label.format("one sample"), distance, one))
        unrelated.append(small(label.format("two different samples"), one + other, one))
    check = Check("S6", setting.name, "equality", distances, setting.figure("agreement"))
    return check._replace(
        scale="the endless bag's variance", wrong=tuple(unrelated[len(unrelated) // 2 :][:1])
    )
