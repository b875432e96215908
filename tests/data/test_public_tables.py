"""Public tables, as they are published. `docs/data.md` says where to get them."""

import pytest
from running import run_case, run_steps
from tables import NO_RIVALS

from bagstudy.errors import StudyError
from bagstudy.measures.answer import answer
from bagstudy.measures.models import CONSTANT

# From R's rpart: depth, leaf, split and cp; then the mean Poisson deviance × 100 on the two samples.
FRENCH = [
    ((30, 10000, 30000, 0.003), 31.07469, 31.97508),
    ((30, 10000, 30000, 0.0005), 30.84654, 31.79307),
    ((30, 10000, 30000, 0), 30.70814, 31.69326),
    ((5, 1000, 2000, 0), 30.67429, 31.65744),
    ((8, 1000, 2000, 0), 30.25891, 31.55116),
]
RATING = ["agarald", "kon", "zon", "mcklass", "fordald", "bonuskl"]


def test_the_french_table_comes_out_to_the_last_digit(folder, public_tables):
    keys = ("max_depth", "min_samples_leaf", "min_samples_split", "cp")
    data = {
        "path": str(public_tables / "freMTPL2freq.csv.gz"),
        "family": "poisson",
        "response": "ClaimNb",
        "exposure": "Exposure",
        "features": [
            "Area",
            "VehPower",
            "VehAge",
            "DrivAge",
            "BonusMalus",
            "VehBrand",
            "VehGas",
            "Density",
            "Region",
        ],
        "clip": {"ClaimNb": [0, 4], "Exposure": [0, 1]},
    }
    learners = {
        str(limits): dict(zip(keys, limits, strict=True)) | {"balance": False} for limits, *_ in FRENCH
    }
    case = run_case(
        {
            "data": data,
            "validation": {"holdout": "Sample = 'test'", "folds": 2, "repeats": 1},
            "rivals": NO_RIVALS,
            "learners": learners,
            "bagging": {"trees": 1},
        }
    )
    for model, *expected in [
        (CONSTANT, 32.93518, 33.86149),
        *((case.single(str(limits)), *row) for limits, *row in FRENCH),
    ]:
        assert [
            round(100 * case.get(model, name).value, 5) for name in ("training_error", "validation_error")
        ] == expected


def test_claims_without_exposure_stop_the_motorcycle_study(folder, public_tables):
    data = {
        "path": str(public_tables / "dataOhlsson.csv"),
        "family": "poisson",
        "response": "antskad",
        "exposure": "duration",
    }
    with pytest.raises(StudyError, match=r"(?s)4 rows have a claim but no exposure.*where: duration > 0"):
        run_case({"data": data | {"features": RATING}})


@pytest.mark.parametrize(
    ("file", "data", "rows"),
    [
        (
            "dataOhlsson.csv",
            {
                "family": "poisson",
                "response": "antskad",
                "exposure": "duration",
                "features": RATING,
                "where": "duration > 0",
            },
            62_474,
        ),
        (
            "dataOhlsson.csv",
            {
                "family": "gamma",
                "response": "skadkost",
                "exposure": "antskad",
                "features": RATING,
                "categorical": ["zon"],
            },
            670,
        ),
        (
            "winequality-white.csv",
            {
                "family": "categorical",
                "response": "quality",
                "features": ["volatile acidity", "alcohol", "density"],
            },
            4898,
        ),
        (
            "AirQualityUCI.csv",
            {
                "family": "normal",
                "response": "CO(GT)",
                "features": ["C6H6(GT)", "T", "Time"],
                "missing": [-200],
                "where": '"CO(GT)" IS NOT NULL',
                "categorical": ["Time"],
            },
            7674,
        ),
    ],
)
def test_a_public_table_runs_as_it_is(folder, public_tables, file, data, rows):
    study = {
        "data": data | {"path": str(public_tables / file)},
        "learners": {"tree": {"max_depth": 3, "min_samples_leaf": 20}},
        "bagging": {"trees": 10},
        "validation": {"repeats": 1},
        "rivals": NO_RIVALS,
    }
    case = run_steps({"public": study})["public"][0]
    assert case.train_size == rows
    assert answer(case).of("bag").gain.value > 0


def test_the_french_panel_drifts_in_2007(folder, public_tables):
    data = {
        "path": str(public_tables / "fremotor2freq9907b.csv.gz"),
        "family": "poisson",
        "response": "NbClaim",
        "exposure": "Expo",
        "features": ["Usage", "VehType", "VehPower"],
    }
    validation = {"time": "Year", "folds": 2, "repeats": 1}
    keys = {"learners": {"tree": {"max_depth": 4}}, "bagging": {"trees": 5}, "rivals": NO_RIVALS}
    case = run_case({"data": data, "validation": validation} | keys)
    assert "2007" in [drift.period for drift in case.drifts]
