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
replicates: 4000 # scikit-learn's estimators are slower, and get fewer

learners:
  cart: {max_depth: 4}
  sklearn_cart: {estimator: sklearn.tree.DecisionTreeRegressor, params: {max_depth: 4}, replicates: 200}
  line: {estimator: sklearn.linear_model.LinearRegression, replicates: 1000}

bagging:
  trees: 20
