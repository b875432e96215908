# The opening example of Buja and Stuetzle (2002): a stump on a noisy line.
title: A stump on a noisy line
reproduces: illustration

features:
  x: {uniform: [0, 1]}

scenarios:
  linear: {family: normal, sd: 1, mean: x}

train_sizes: [200]
replicates: 2000 # our choice

learners:
  stump: {max_depth: 1}

bagging:
  trees: 50
