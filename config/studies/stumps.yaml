# The stump experiments of Buja and Stuetzle (2002): does the way of resampling matter?
title: Stumps and the resample size
reproduces: stumps

features:
  x: {uniform: [0, 1]}

scenarios:
  no_signal: {family: normal, sd: 1, mean: "0"}
  step: {family: normal, sd: 1, mean: "IF(x > 0.5, 1, 0)"}
  linear: {family: normal, sd: 1, mean: x}

train_sizes: [800]
validation_size: 100 # our choice; its claims and figures use the known truth instead
replicates: 2000 # our choice

learners:
  stump: {max_depth: 1}

bagging:
  trees: 50
  # g = (1 - α) / α for α = 0.1, 0.2, …, 0.9 (our choice): fraction α without replacement, α / (1 - α) with.
  matched_g: [9, 4, 7/3, 3/2, 1, 2/3, 3/7, 1/4, 1/9]
