# The French motor third-party liability portfolio, freMTPL2freq. It is in the R package CASdatasets.
title: French motor portfolio
data:
  path: freMTPL2freq.csv.gz
  family: poisson
  response: ClaimNb
  exposure: Exposure
  features: [Area, VehPower, VehAge, DrivAge, BonusMalus, VehBrand, VehGas, Density, Region]
  clip: {ClaimNb: [0, 4], Exposure: [0, 1]}
