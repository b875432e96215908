"""The one scale on which a simulation's resample sizes are given, whichever way they are drawn."""

from bagstudy.bagging import Resample


def alpha(resample: Resample) -> float:
    """The share of the rows that is drawn without replacement, or that would act like this resample."""
    return float(f"{1 / (1 + resample.g):.6g}")


def size(resample: Resample) -> str:
    return f"α\u00a0=\u00a0{alpha(resample):.2g} (g\u00a0=\u00a0{resample.g:.3g})"


def way(resample: Resample) -> str:
    return f"{'with' if resample.replace else 'without'} replacement"


def size_and_way(resample: Resample) -> str:
    return f"{size(resample)} {way(resample)}"
