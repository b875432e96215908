"""Collectors keep what the measures will need of each model, so that its members can be deleted."""

from bagstudy.evaluation.collectors.collector import Collector
from bagstudy.evaluation.collectors.held_out import HeldOutPredictions
from bagstudy.evaluation.collectors.out_of_bag_losses import OutOfBagLosses
from bagstudy.evaluation.collectors.profile_fits import ProfileFits
from bagstudy.evaluation.collectors.sample_losses import MeanLosses, TrainingLosses, ValidationLosses
from bagstudy.evaluation.collectors.truth import InfiniteFit, TruthErrors
from bagstudy.evaluation.collectors.votes import Misclassification

# By the rule that runs them. Each runs only on the kind of source that it is for.
AGGREGATE: list[type[Collector]] = [
    TruthErrors,
    InfiniteFit,
    ProfileFits,
    Misclassification,
    HeldOutPredictions,
]
SCORE: list[type[Collector]] = [MeanLosses, ValidationLosses, TrainingLosses, OutOfBagLosses]
