"""The checks of the slides' theoretical results."""

from collections.abc import Iterator
from itertools import pairwise

from bagstudy.documents.claims.comparing import words
from bagstudy.documents.claims.verdicts import Check, Comparison
from bagstudy.documents.theory import BOOTSTRAP, FUNCTIONALS, MEASURES, SCHEMES, SIZES, Theory, exponent

EXPONENT_MARGIN = 0.25  # tells order 1/n² from the half orders on either side


def checks(theory: Theory) -> Iterator[Check]:
    for name in FUNCTIONALS:
        case = f"functionals, {name}"
        rates = [
            Comparison(
                f"{words(m)}: exponent of n, plus 2", exponent(theory.effect(name, m)) + 2, EXPONENT_MARGIN
            )
            for m in MEASURES
        ]
        yield Check("S2", case, "equality", rates, "functionals-rates")
        yield Check("S3", case, "direction", list(_bias_rises(theory, name)), "functionals-effects")
        faster = [
            Comparison(f"{words(m)}: −2 − exponent of the gap", -exponent(theory.gap(name, m)) - 2)
            for m in MEASURES
        ]
        yield Check(
            "S5",
            case,
            "direction",
            faster,
            "functionals-rates",
            "For functionals the claim is that the gap between the two ways falls faster than 1/n².",
        )
    n = SIZES[-1]
    for word, sign, label in (("falls", -1, "plain − bagged"), ("rises", 1, "bagged − plain")):
        moves = [
            Comparison(
                f"variance of the {name}: {label}, n = {n:,}",
                theory.effects[name, "variance", n, BOOTSTRAP] * sign,
            )
            for name in FUNCTIONALS
        ]
        yield Check("S4", f"functionals: variance {word}", "sometimes", moves, "functionals-effects")


def _bias_rises(theory: Theory, name: str) -> Iterator[Comparison]:
    for n in SIZES:
        bias = {resample: theory.effects[name, "squared_bias", n, resample] for resample in SCHEMES}
        for resample in SCHEMES:
            yield Comparison(f"squared bias: bagged at {resample} − plain, n = {n:,}", bias[resample])
        for large, small in pairwise(SCHEMES):
            if large.replace == small.replace:
                yield Comparison(f"squared bias: {small} − {large}, n = {n:,}", bias[small] - bias[large])
