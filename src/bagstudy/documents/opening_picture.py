"""The picture that opens the report: one training set, the trees of its resamples, and their mean."""

from typing import NamedTuple

import numpy as np

from bagstudy.documents.settings import Setting
from bagstudy.report import wording
from bagstudy.sources.samples import Split

LEFT, RIGHT, TOP, BOTTOM = 38, 330, 6, 176  # of the plot, in a panel of 340 by 212 pixels


class PixelScale(NamedTuple):
    low: float
    high: float
    start: float  # in pixels
    end: float

    @classmethod
    def of(cls, values: np.ndarray, start: float, end: float, share: float = 0.03) -> "PixelScale":
        """With room for this share of the values' range on either side."""
        room = share * float(np.ptp(values)) or 1
        return cls(float(values.min()) - room, float(values.max()) + room, start, end)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return np.round(
            self.start + (self.end - self.start) * (values - self.low) / (self.high - self.low), 1
        )

    @property
    def ticks(self) -> list[tuple[float, str]]:
        span = self.high - self.low
        step = next(step for k in range(-9, 10) for m in (1, 2, 5) if (step := m * 10.0**k) >= span / 5)
        values = step * np.arange(np.ceil(self.low / step), np.floor(self.high / step) + 1) + 0.0
        return list(zip(self(values).tolist(), (f"{v:g}".replace("-", "−") for v in values), strict=True))


class Step(NamedTuple):
    """The picture once one more tree has joined the bag."""

    counts: list[int]  # how often its resample holds each row
    tree: str  # as an SVG path, among the rows
    bag: str
    readout: str


class OpeningPicture(NamedTuple):
    across: PixelScale
    wide: PixelScale  # the vertical scale of the rows
    close: PixelScale  # and that of the trees
    rows: list[tuple[float, float]]
    truth: tuple[str, str]  # on both scales
    single: str
    members: list[str]
    steps: list[Step]


def resample_counts(setting: Setting, trees: int) -> np.ndarray:
    """The resamples of the first training set, drawn again from the streams that the fits used."""
    from bagstudy import tree  # only this picture makes the report wait for numba
    from bagstudy.learners import draws

    *_, split = setting.case.source.records(range(1))
    assert isinstance(split, Split)
    plan, seeds = draws.resamples(split, setting.case.bagging.featured, setting.case.bagging.trees)
    return np.array([tree.draw(plan, seed)[: len(setting.case.sample)] for seed in seeds[:trees]])


def picture(setting: Setting) -> OpeningPicture:
    case = setting.case
    replace, fraction, _ = case.bagging.featured.rounded()
    fits = case.examples.filter(replicate=1)
    x = fits.filter(model="truth")["x"].to_numpy()
    truth, single = (fits.filter(model=model)["estimate"].to_numpy() for model in ("truth", "single"))
    members = fits.filter(model="member", replace=replace, fraction=fraction)["estimate"].to_numpy()
    members = members.reshape(-1, len(x))
    bags = members.cumsum(axis=0) / np.arange(1, len(members) + 1)[:, None]
    rows_x, rows_y = case.sample["x"].to_numpy(), case.sample["estimate"].to_numpy()
    across, wide = PixelScale.of(x, LEFT, RIGHT), PixelScale.of(np.append(rows_y, members), BOTTOM, TOP)
    close = PixelScale.of(np.vstack([bags[-1], truth, single]), BOTTOM, TOP, 0.3)

    def stairs(values: np.ndarray, up: PixelScale) -> str:
        heights, edges = up(values), across((x[1:] + x[:-1]) / 2)
        jumps = "".join(f"H{edges[at]:g}V{heights[at + 1]:g}" for at in np.flatnonzero(np.diff(heights)))
        return f"M{across(x)[0]:g},{heights[0]:g}{jumps}H{across(x)[-1]:g}"

    def line(up: PixelScale) -> str:
        return "M" + "L".join(f"{a:g},{b:g}" for a, b in zip(across(x), up(truth), strict=True))

    def error(values: np.ndarray) -> str:
        return wording.number(float(np.mean((values - truth) ** 2)), 2)

    steps = [
        Step(
            counts.tolist(),
            stairs(member, wide),
            stairs(bag, close),
            f"With {wording.counted(trees, 'tree')}, the bag's mean squared distance from the truth is "
            f"{error(bag)}. The single tree's is {error(single)}.",
        )
        for trees, (counts, member, bag) in enumerate(
            zip(resample_counts(setting, len(members)), members, bags, strict=True), start=1
        )
    ]
    rows = list(zip(across(rows_x).tolist(), wide(rows_y).tolist(), strict=True))
    paths = [stairs(member, close) for member in members]
    return OpeningPicture(
        across, wide, close, rows, (line(wide), line(close)), stairs(single, close), paths, steps
    )
