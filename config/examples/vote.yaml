# Should a bag of classification trees average their probabilities, or let them vote? This is the example in
# section 8.7.1 of Hastie, Tibshirani and Friedman, The Elements of Statistical Learning (2009).
# Run it with: bagstudy run THIS_FILE --cores 2
title: Averaging probabilities, or taking the majority vote?

features:
  x: {normal: [0, 1], count: 5, correlation: 0.95} # x1 to x5

# Only x1 matters, but the other four are nearly the same, so a tree often splits on the wrong one.
# A binomial mean is the probability of a 1. The report of a binomial study compares both ways of bagging.
scenarios:
  threshold: {family: binomial, mean: "IF(x1 > 0.5, 0.8, 0.2)"}

train_sizes: [30]
replicates: 500
infinite_size: 20_000

learners:
  tree: {} # unpruned

bagging:
  trees: 100
