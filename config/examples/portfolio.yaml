# A study of a table. `bagstudy init --data` writes it with a made-up portfolio beside it.
title: Does bagging help on this portfolio?
data:
  path: portfolio.csv # CSV, Parquet or xlsx, relative to this file
  family: poisson # or normal, gamma, tweedie (with power), binomial, categorical
  response: claims
  exposure: exposure
  features: [age, power, region, fuel] # text columns are categories

# That is all that is needed. The rest shows what you can add.

# validation: {group: policy_id} # or {time: year}, or {holdout: "year = 2024"}

# Without learners, a search tries trees of many sizes, and resamples of several.
# learners:
#   depth3: {max_depth: 3, min_samples_leaf: 100}
#   depth5: {max_depth: 5, min_samples_leaf: 100}
# bagging: {trees: 50, matched_g: [1, 4, 9]} # fraction 1/g with replacement, 1/(g+1) without

# A plain GLM, a spline GLM and gradient boosting are always compared with the bag.
# rivals:
#   tariff: {column: current_rate}
