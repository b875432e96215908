# Our own test of the Detra note's remark that bagging suits procedures of high variance:
# two implementations of one tree, and a straight line, on the slides' noisy line.
title: A tree and a line
reproduces: learner_comparison

features:
  x: {uniform: [0, 1]}

scenarios:
  linear: {family: normal, sd: 1, mean: x}

train_sizes: [200]
infinite_size: 500_000 # these estimators are quick enough for the trees' default
replicates: 200

learners:
  cart: {max_depth: 4}
  sklearn_cart: {estimator: sklearn.tree.DecisionTreeRegressor, params: {max_depth: 4}}
  # Showing that bagging changes nothing takes more replicates than showing a large gain.
  line: {estimator: sklearn.linear_model.LinearRegression, replicates: 2000}

bagging:
  trees: 20
