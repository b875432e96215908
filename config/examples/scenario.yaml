# A simulated study. It runs as it is: bagstudy run THIS_FILE --cores 2
# `bagstudy schema` prints a JSON Schema of all the keys, for your editor.
title: Does bagging help on a wave?

# Independent features: levels (with optional probabilities), integers, uniform or normal.
features:
  x: {uniform: [0, 1]}
  group: {levels: [a, b, c], probabilities: [0.5, 0.3, 0.2]}

# The true mean is a SQL expression. The family is normal (with sd), poisson, or gamma (with shape).
scenarios:
  wave: {family: normal, sd: 1, mean: "SIN(6 * x) + IF(group = 'a', 0.5, 0)"}

train_sizes: [500]
replicates: 100 # independent training sets; four times as many halve the standard errors

learners:
  tree: {max_depth: 4, min_samples_leaf: 5}
  # Any scikit-learn estimator can stand beside it:
  # knn: {estimator: sklearn.neighbors.KNeighborsRegressor, params: {n_neighbors: 15}}

bagging:
  trees: 30
  resamples: # each has round(fraction × n) rows
    - {replace: true, fraction: 1} # the ordinary bootstrap
    - {replace: true, fraction: 0.25}
    - {replace: false, fraction: 0.5}
    - {replace: false, fraction: 0.2}
