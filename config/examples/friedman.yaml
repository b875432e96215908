# Friedman's three test functions (Annals of Statistics, 1991), on which Breiman first showed what bagging
# does to regression trees (Machine Learning, 1996). Run it with: bagstudy run THIS_FILE --cores 2
title: Does bagging help pruned trees on Friedman's three functions?

features:
  x: {uniform: [0, 1], count: 10} # x1 to x10
  # The second and third function describe an electrical circuit, with four inputs on scales of their own.
  resistance: {formula: 100 * x1}
  frequency: {formula: PI() * (40 + 520 * x2)}
  inductance: {formula: x3}
  capacitance: {formula: 1 + 10 * x4}

# A scenario's `features` are those that its learners see. With snr: 9, the standard deviation of the signal
# is three times that of the noise.
scenarios:
  friedman1:
    family: normal
    mean: 10 * SIN(PI() * x1 * x2) + 20 * (x3 - 0.5)^2 + 10 * x4 + 5 * x5
    sd: 1
    features: [x1, x2, x3, x4, x5, x6, x7, x8, x9, x10]
  friedman2:
    family: normal
    mean: SQRT(resistance^2 + (frequency * inductance - 1 / (frequency * capacitance))^2)
    snr: 9
    features: [resistance, frequency, inductance, capacitance]
  friedman3:
    family: normal
    mean: ATAN((frequency * inductance - 1 / (frequency * capacitance)) / resistance)
    snr: 9
    features: [resistance, frequency, inductance, capacitance]

train_sizes: [200]
replicates: 100
infinite_size: 20_000 # the large sample behind estimation bias is cross-validated too, so it is kept modest

learners:
  pruned: {cp: cv, min_samples_split: 6} # each tree chooses its own size by ten-fold cross-validation

bagging:
  trees: 25
