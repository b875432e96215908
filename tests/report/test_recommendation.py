"""The opening of a table's report, against its own first figure and against answer.json."""

import html
import re

import polars as pl
import pytest
from running import run_steps
from tables import NO_RIVALS, NUMBERS, noise, study, written_answer

from bagstudy.errors import StudyError
from bagstudy.measures.diagnostics import Cell
from bagstudy.measures.estimate import Estimate
from bagstudy.pipeline import layout
from bagstudy.report import labels
from bagstudy.report.gains import Gains

NUMBER = r"−?\d+\.\d+"
PLANE = noise(600).with_columns(y=pl.col("y") + 2 * pl.col("x") + 2 * pl.col("z"), rate=pl.col("x"))


def opening(table, **keys):
    """The words of the recommendation, and those of the figure below it."""
    run_steps({"study": study(table, NUMBERS, **keys)}, report=True)
    page = layout.REPORT.read_text(encoding="utf-8")
    parts = re.search(r'<div class="recommendation">(.*?)</div>.*?<figure(.*?)<figcaption', page, re.DOTALL)
    return [" ".join(html.unescape(re.sub(r"<[^>]*>", " ", part)).split()) for part in parts.groups()]


def test_every_number_of_the_recommendation_is_in_the_figure_and_is_the_answers(folder):
    words, figure = opening(PLANE, rivals=NO_RIVALS | {"glm": True, "tariff": {"column": "rate"}})
    assert words.startswith("Use the plain GLM. Bagging helps on this table, but the plain GLM clearly beats")
    assert "Their gap to the plain GLM is clear." in words
    assert "the saved model is the best bag, and not the plain GLM" in words
    numbers = re.findall(NUMBER, words)
    assert set(numbers) <= set(re.findall(NUMBER, figure))
    said = written_answer()
    gains, difference = said["gain_over_constant"], said["difference"]
    scale = (gains["bag"]["estimate"] - gains["single"]["estimate"]) / difference["estimate"]
    expected = [
        *(gains["glm"][key] for key in ("estimate", "lower", "upper")),
        *(gains[name]["estimate"] for name in ("tariff", "bag", "single")),
        *(scale * difference[key] for key in ("upper", "lower")),
    ]
    assert [float(number) / 100 for number in numbers[:8]] == pytest.approx(expected, abs=0.00051)


def test_noise_gets_no_recommendation_of_a_model(folder):
    words, figure = opening(noise(300))
    assert words.startswith("No model clearly beats a constant.")
    assert "Use " not in words
    assert {n.lstrip("−") for n in re.findall(NUMBER, words)} <= {
        n.lstrip("−") for n in re.findall(NUMBER, figure)
    }


@pytest.mark.parametrize(
    ("low", "high", "words"),
    [
        (0.012, 0.034, "1.2 to 3.4 points ahead"),
        (-0.034, -0.012, "1.2 to 3.4 points behind"),
        (-0.012, 0.034, "1.2 points behind to 3.4 ahead"),
        (0.00004, 0.034, "0.004 to 3.4 points ahead"),
        (0, 0, "exactly level"),
    ],
)
def test_a_lead_is_worded_by_its_interval(monkeypatch, low, high, words):
    monkeypatch.setattr(Estimate, "interval", lambda _: (low, high))
    assert Gains(1).lead(Estimate(0)) == words


def test_levels_are_in_a_readers_order():
    names = ["-2", "-1", "1.25", "1.5", "10", "a", "B", "Usage2", "Usage10", "(missing)", "(other)"]
    cells = [Cell(name, 10, 1, 1, Estimate(0), {}) for name in sorted(names)]
    assert [cell.label for cell in sorted(cells, key=labels.place)] == names


def test_a_tariff_in_another_unit_is_refused(folder):
    table = PLANE.with_columns(y=100 * pl.col("y").exp(), rate=pl.lit(0.5))
    with pytest.raises(StudyError, match=r"tariff.column: 'rate' is 0\.\d+ on average, but 'y' is \d"):
        run_steps({"s": study(table, NUMBERS | {"family": "gamma"}, rivals={"tariff": {"column": "rate"}})})
