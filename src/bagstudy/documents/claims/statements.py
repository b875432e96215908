"""Each claim in our words, with its authors' hedges, and where they make it."""

STATEMENTS = {
    "D1": ("The training-sample estimate of the error is typically too optimistic.", "Detra 2.2.1"),
    "D2": (
        "Generalization error is residual error plus estimation error, under both losses.",
        "Detra (2.14), (2.16)",
    ),
    "D3": (
        "Averaging trees from B independent training sets keeps the bias and divides the variance by B.",
        "Detra (3.4), (3.5)",
    ),
    "D4": ("A large bootstrap sample holds about 63.2% of the rows.", "Detra (3.6), Table 3.1"),
    "D5": ("A bag has the bias of its members.", "Detra (3.8)"),
    "D6": ("A member typically has more bias than the single tree.", "Detra 3.3.1"),
    "D7": ("A bag's variance is ρσ² + (1 − ρ)σ²/B, at most a member's.", "Detra (3.11), (3.19)"),
    "D8": ("A member has more variance than the single tree.", "Detra (3.20)"),
    "D9": ("From two trees on, a bag beats a member, under both losses.", "Detra (3.25), (3.33)"),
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
        "Bagging typically works well for procedures of high variance: it helps a tree, and leaves a line "
        "alone.",
        "Detra chapter 4",
    ),
    "S1": ("In the illustration, bagging lowers both bias and variance.", "Slides, illustration"),
    "S2": (
        "Bagging changes squared bias and variance at order 1/n². The slides mark this “??”.",
        "Slides, result 1",
    ),
    "S3": ("Bagging raises a functional's squared bias, more so for smaller resamples.", "Slides, result 2"),
    "S4": ("Variance can go either way, depending on the kernels.", "Slides, result 3"),
    "S5": (
        "Fractions α without replacement and α/(1 − α) with have the same effect.",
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
        "Smaller resamples give smaller variance. The slides offer this as a heuristic, marked “??”.",
        "Slides, generalizations",
    ),
    "S10": ("In the examples, bagging always lowered variance.", "Slides, second conclusion"),
    "S11": (
        "With no signal and many rows, mean squared error rises again as resamples shrink (our reading).",
        "Slides, “comment on increase in MSE”",
    ),
}
