"""The largest sizes that a study may ask for."""

ROWS = 50_000_000
VALUES = 1_000_000_000  # rows × features
FEATURES = 5_000
LEVELS = 10_000
CLASSES = 100
REPLICATES = 1_000_000
TREES = 10_000
RESAMPLES = 100
FRACTION = 100
FOLDS = 100
REPEATS = 20
RIVALS = 20
COMBINATIONS = 1_000  # scenarios × sizes × learners
MEGABYTES = 500_000  # of one job
BATCHES = 20_000
STUDY_BYTES = 1_000_000
MODEL_TREES = 2_000  # of a saved bag
MODEL_BYTES = 200_000_000  # of its trees
DATA_BYTES = 10_000_000_000
