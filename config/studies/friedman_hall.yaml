# The set-up of Friedman and Hall, as Buja and Stuetzle (2002) repeat it with trees of 50 leaves.
title: Trees of 50 leaves in ten dimensions
reproduces: friedman_hall

features:
  x1: {uniform: [0, 1]}
  x2: {uniform: [0, 1]}
  x3: {uniform: [0, 1]}
  x4: {uniform: [0, 1]}
  x5: {uniform: [0, 1]}
  x6: {uniform: [0, 1]}
  x7: {uniform: [0, 1]}
  x8: {uniform: [0, 1]}
  x9: {uniform: [0, 1]}
  x10: {uniform: [0, 1]}

scenarios:
  constant: {family: normal, sd: 1, mean: "0"}
  piecewise: {family: normal, sd: 0.5, mean: "IF(LEAST(x1, x2, x3, x4, x5) >= 0.13, 1, 0)"}
  linear: {family: normal, sd: 3, mean: "x1 + 2 * x2 + 3 * x3 + 4 * x4 + 5 * x5"}

train_sizes: [500, 5000]
validation_size: 100 # our choice; its claims and figures use the known truth instead
replicates: {500: 1000, 5000: 100} # our choice; small samples are noisier, and cheaper

learners:
  cart50: {max_leaf_nodes: 50, min_samples_leaf: 1} # the leaf size is our choice

bagging:
  trees: 50
  matched_g: [0.25, 0.5, 1, 2, 4, 9, 19] # our choice
