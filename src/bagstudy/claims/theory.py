"""The checks of the slides' theoretical results."""

from collections.abc import Iterator
from itertools import pairwise

from bagstudy.claims.comparing import words
from bagstudy.claims.rule import Check, Comparison
from bagstudy.measures.theory import BOOTSTRAP, FUNCTIONALS, MEASURES, SIZES, WAYS, Theory, exponent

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
        bias = {way: theory.effects[name, "squared_bias", n, way] for way in WAYS}
        for way in WAYS:
            yield Comparison(f"squared bias: bagged at {way} − plain, n = {n:,}", bias[way])
        for large, small in pairwise(WAYS):
            if large.replace == small.replace:
                yield Comparison(f"squared bias: {small} − {large}, n = {n:,}", bias[small] - bias[large])
