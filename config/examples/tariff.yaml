# Your own portfolio as the population. Its real features and exposures are drawn, and claims are simulated
# from a tariff that stands in for the truth. So bias and variance can be measured, which real claims never
# allow. `bagstudy init --example tariff` writes a made-up portfolio beside this file.
# Run it with: bagstudy run THIS_FILE --cores 2
title: How well would trees recover a known tariff?

population:
  path: portfolio.csv # it takes the same keys for reading as a study of a table
  exposure: exposure
  features: [age, power, region, fuel]

# The mean is per unit of exposure, and may use any column. If the table holds your tariff, or the predictions
# of your current model, write the name of that column in its place.
scenarios:
  tariff:
    family: poisson
    mean: 0.08 * (1 + 2 * EXP(-(age - 18) / 8)) * (power / 8)^0.5 * IF(fuel = 'diesel', 1.2, 1)

train_sizes: [20_000]
replicates: 50

learners:
  tree: {max_depth: [2, 3, 4, 6], min_samples_leaf: 200}

bagging:
  trees: 30
  resamples: {replace: false, fraction: 0.5}
