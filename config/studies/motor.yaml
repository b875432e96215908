# The car insurance example of Mahirwe, Denuit and Trufin (2020), equations (3.34) and (3.35).
title: Claim counts in motor insurance
reproduces: detra_example

features:
  gender: {levels: [female, male]}
  age: {integers: [18, 65]}
  split: {levels: [yes, no]} # pays in instalments; has no effect on claims
  sport: {levels: [yes, no]}

scenarios:
  claims:
    family: poisson
    mean: "0.1 * IF(gender = 'male', 1.1, 1) * (1 + 1 / SQRT(age - 17)) * IF(sport = 'yes', 1.15, 1)"

train_sizes: [100_000]
replicates: 1000 # our choice

# The note's tree has depth 5, and comes first. The other depths are our choice, as are the size limits
# and the shrinkage, which are rpart's defaults. The note's trees are unpruned, hence cp 0, and like
# rpart's they are not balanced.
learners:
  depth5: {max_depth: 5, min_samples_split: 20, min_samples_leaf: 7, shrink: 1, cp: 0, balance: false, replicates: 2000}
  depth2: {max_depth: 2, min_samples_split: 20, min_samples_leaf: 7, shrink: 1, cp: 0, balance: false}
  depth3: {max_depth: 3, min_samples_split: 20, min_samples_leaf: 7, shrink: 1, cp: 0, balance: false}
  depth4: {max_depth: 4, min_samples_split: 20, min_samples_leaf: 7, shrink: 1, cp: 0, balance: false}
  depth6: {max_depth: 6, min_samples_split: 20, min_samples_leaf: 7, shrink: 1, cp: 0, balance: false}
  # The search for the best single tree also goes over the leaf size and the pruning. These are not bagged.
  larger_leaves:
    {max_depth: [3, 4, 5], min_samples_leaf: [750, 1500], min_samples_split: 20, shrink: 1, balance: false, bagged: false}
  largest_leaves:
    {max_depth: 4, min_samples_leaf: 3000, min_samples_split: 20, shrink: 1, balance: false, bagged: false}
  pruned:
    {max_depth: [4, 6], min_samples_leaf: 1500, cp: [0.00005, 0.0001], min_samples_split: 20, shrink: 1, balance: false, bagged: false}

bagging:
  trees: 30 # our choice; the note shows 1 to 10
