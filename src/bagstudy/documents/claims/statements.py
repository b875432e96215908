"""Each claim in our words, with its authors' hedges, and where they make it."""

STATEMENTS = {
    "D1": ("The error on the training rows is typically too optimistic.", "Detra 2.2.1"),
    "D2": (
        "A model's error on new rows is the true model's error plus an estimation error.",
        "Detra (2.14), (2.16)",
    ),
    "D3": (
        "Averaging trees from independent training sets keeps the bias and divides the variance by their number.",
        "Detra (3.4), (3.5)",
    ),
    "D4": ("A large bootstrap sample holds about 63.2% of the rows.", "Detra (3.6), Table 3.1"),
    "D5": ("A bag has the bias of its members.", "Detra (3.8)"),
    "D6": ("A member typically has more bias than the single tree.", "Detra 3.3.1"),
    "D7": (
        "A bag's variance follows from its members' variance and correlation, and is at most a member's.",
        "Detra (3.11), (3.19)",
    ),
    "D8": ("A member has more variance than the single tree.", "Detra (3.20)"),
    "D9": (
        "From two trees on, a bag beats a member, under squared error and Poisson deviance.",
        "Detra (3.25), (3.33)",
    ),
    "D10": ("The single tree beats a member.", "Detra 3.3.3, chapter 4"),
    "D11": (
        "In the example, from four trees on the bag beats the single tree of its depth.",
        "Detra Figure 3.1",
    ),
    "D12": (
        "In the example, after enough trees a bag beats the best single tree.",
        "Detra abstract, chapter 4",
    ),
    "D13": ("A bag generally has less variance than the single tree.", "Detra (3.21)"),
    "D14": (
        "Bagging typically works well for procedures of high variance, such as trees.",
        "Detra chapter 4",
    ),
    "S1": ("In the illustration, bagging lowers both bias and variance.", "Slides, illustration"),
    "S2": (
        "Bagging changes a statistic's squared bias and variance at order 1/n². The authors mark this as doubtful.",
        "Slides, result 1",
    ),
    "S3": ("Bagging raises a statistic's squared bias, more so for smaller resamples.", "Slides, result 2"),
    "S4": (
        "Bagging can lower or raise a statistic's variance, depending on the statistic.",
        "Slides, result 3",
    ),
    "S5": (
        "Drawing a share α of the rows without replacement has the same effect as α/(1 − α) with.",
        "Slides, result 4 and conclusions",
    ),
    "S6": (
        "The two ways of resampling agree well on individual training samples.",
        "Slides, first conclusion",
    ),
    "S7": ("Sometimes resamples larger than the standard bootstrap are better.", "Slides, result 4"),
    "S8": (
        "For trees, bagging raises squared estimation bias, more so for smaller resamples.",
        "Slides, comment on bias and conclusions",
    ),
    "S9": (
        "Smaller resamples give smaller variance. The authors offer this only as a rule of thumb.",
        "Slides, generalizations",
    ),
    "S10": ("In the examples, bagging always lowered variance.", "Slides, second conclusion"),
    "S11": (
        "With no signal and many rows, mean squared error rises again as resamples shrink (our reading).",
        "Slides, “comment on increase in MSE”",
    ),
}
