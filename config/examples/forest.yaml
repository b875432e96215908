# A random forest is a bag whose trees may use only some of the features at each split. That holds the trees
# back, which pays when the data are noisy and costs when they are not (Mentch and Zhou, Journal of Machine
# Learning Research, 2020). Run it with: bagstudy run THIS_FILE --cores 2
title: Forest or bag, as the signal gets stronger?

features:
  x: {normal: [0, 1], count: 20, autocorrelation: 0.35} # neighbours among x1 to x20 correlate at 0.35

# snr is the variance of the true mean over that of the noise. A list in place of a number is a sweep.
scenarios:
  linear: {family: normal, mean: x1 + x2 + x3 + x4 + x5, snr: [0.05, 0.2, 1, 5, 20]}

train_sizes: [200]
replicates: 60
infinite_size: 20_000

learners:
  plain: {min_samples_split: 6}
  forest: {min_samples_split: 6, max_features: 1/3}

bagging:
  trees: 100
