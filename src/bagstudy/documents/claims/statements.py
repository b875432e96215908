"""Each claim: its topic, our words for it with its authors' hedges, and where they make it."""

STATEMENTS = {
    "D1": (
        "training error is optimistic",
        "The error on the training rows is typically too optimistic.",
        "Note, 2.2.1",
    ),
    "D2": (
        "the parts of the error",
        "A model's error on new rows is the true model's error plus an estimation error.",
        "Note, (2.14), (2.16)",
    ),
    "D3": (
        "independent training sets",
        "Averaging trees from independent training sets keeps the bias and divides the variance by their "
        "number.",
        "Note, (3.4), (3.5)",
    ),
    "D4": (
        "63.2% of the rows",
        "A large bootstrap sample holds about 63.2% of the rows.",
        "Note, (3.6), Table 3.1",
    ),
    "D5": (
        "a bag keeps the bias",
        "A bag has the bias of its members.",
        "Note, (3.8)",
    ),
    "D6": (
        "a member has more bias",
        "A member typically has more bias than the single tree.",
        "Note, 3.3.1",
    ),
    "D7": (
        "a bag's variance",
        "A bag's variance follows from its members' variance and correlation, and is at most a member's.",
        "Note, (3.11), (3.19)",
    ),
    "D8": (
        "a member has more variance",
        "A member has more variance than the single tree.",
        "Note, (3.20)",
    ),
    "D9": (
        "a bag beats a member",
        "From two trees on, a bag beats a member, under squared error and Poisson deviance.",
        "Note, (3.25), (3.33)",
    ),
    "D10": (
        "the single tree beats a member",
        "The single tree beats a member.",
        "Note, 3.3.3, chapter 4",
    ),
    "D11": (
        "four trees are enough",
        "In the example, from four trees on the bag beats the single tree of its depth.",
        "Note, Figure 3.1",
    ),
    "D12": (
        "a bag beats the best tree",
        "In the example, after enough trees a bag beats the best single tree.",
        "Note, abstract, chapter 4",
    ),
    "D13": (
        "a bag has less variance",
        "A bag generally has less variance than the single tree.",
        "Note, (3.21)",
    ),
    "D14": (
        "unsteady learners gain",
        "Bagging typically works well for procedures of high variance, such as trees.",
        "Note, chapter 4",
    ),
    "S1": (
        "bias and variance both fall",
        "In the illustration, bagging lowers both bias and variance.",
        "Slides, illustration",
    ),
    "S2": (
        "the effect is of order 1/n²",
        "Bagging changes a statistic's squared bias and variance at order 1/n². The authors mark this as "
        "doubtful.",
        "Slides, result 1",
    ),
    "S3": (
        "bagging adds bias",
        "Bagging raises a statistic's squared bias, more so for smaller resamples.",
        "Slides, result 2",
    ),
    "S4": (
        "variance goes either way",
        "Bagging can lower or raise a statistic's variance, depending on the statistic.",
        "Slides, result 3",
    ),
    "S5": (
        "the two ways agree",
        "Drawing a share α of the rows without replacement has the same effect as α/(1 − α) with.",
        "Slides, result 4 and conclusions",
    ),
    "S6": (
        "they agree on each sample",
        "The two ways of resampling agree well on individual training samples.",
        "Slides, first conclusion",
    ),
    "S7": (
        "large resamples can win",
        "Sometimes resamples larger than the standard bootstrap are better.",
        "Slides, result 4",
    ),
    "S8": (
        "estimation bias rises",
        "For trees, bagging raises squared estimation bias, more so for smaller resamples.",
        "Slides, comment on bias and conclusions",
    ),
    "S9": (
        "smaller resamples are steadier",
        "Smaller resamples give smaller variance. The authors offer this only as a rule of thumb.",
        "Slides, generalizations",
    ),
    "S10": (
        "variance always fell",
        "In the examples, bagging always lowered variance.",
        "Slides, second conclusion",
    ),
    "S11": (
        "the error rises again",
        "With no signal and many rows, mean squared error rises again as resamples shrink (our reading).",
        "Slides, “comment on increase in MSE”",
    ),
}
