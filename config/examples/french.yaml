# The French motor third-party liability portfolio, freMTPL2freq. docs/data.md says where to get it.
title: French motor portfolio
data:
  path: freMTPL2freq.csv.gz
  family: poisson
  response: ClaimNb
  exposure: Exposure
  features: [Area, VehPower, VehAge, DrivAge, BonusMalus, VehBrand, VehGas, Density, Region]
  clip: {ClaimNb: [0, 4], Exposure: [0, 1]}
learners:
  depth8: {max_depth: 8, min_samples_leaf: 1000, min_samples_split: 2000}
bagging: {trees: 50, matched_g: [1, 4]}
