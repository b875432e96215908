"""Copies of one observation stay in one fold, and a portfolio's natural ties are left alone."""

import polars as pl
import pytest
from running import run_case
from tables import CLAIMS, NO_RIVALS, NUMBERS, PORTFOLIO, noise, study, with_predictions

from bagstudy.measures.models import CONSTANT
from bagstudy.sources.table_source import read_table
from bagstudy.study.schema import Data, Validation


def finds_copies(path, data):
    _, dataset = read_table(Data(path=str(path), **data), Validation(repeats=1), {}, path)
    return dataset.sample.groups is not None


@pytest.mark.parametrize(("copies", "together"), [("auto", True), ("together", True), ("apart", False)])
def test_copies_of_noise_show_no_skill(folder, copies, together):
    table = pl.concat([noise(200), noise(200), noise(100)])
    case = run_case(study(table, NUMBERS, {"copies": copies}, learners={"deep": {}}))
    assert (with_predictions(table).group_by("x").agg(pl.n_unique("fold"))["fold"].max() == 1) == together
    assert (
        case.get(case.bag(), "validation_error").value > case.get(CONSTANT, "validation_error").value
    ) == together


@pytest.mark.parametrize("family", ["normal", "categorical", "poisson"])
def test_a_fifth_of_copies_is_found(folder, family):
    y = {
        "normal": pl.col("y"),
        "categorical": pl.col("y").round().cast(pl.String),
        "poisson": pl.col("y") > 1,
    }
    table = noise(2000).with_columns(y=y[family].cast(pl.Int64) if family == "poisson" else y[family])
    pl.concat([table, table.head(400)]).write_parquet(folder / "table.parquet")
    assert finds_copies(folder / "table.parquet", NUMBERS | {"family": family})


@pytest.mark.parametrize("order", ["age", "claims"])
@pytest.mark.parametrize("features", [["age", "power", "region"], ["age", "power"], ["region", "fuel"]])
def test_natural_ties_are_no_copies(folder, features, order):
    assert PORTFOLIO.select(*features, "exposure").is_duplicated().sum() > 300
    PORTFOLIO.sort(order).write_parquet(folder / "table.parquet")
    assert not finds_copies(folder / "table.parquet", CLAIMS | {"features": features})


def test_the_wines_copies_do_not_flatter_a_bag(folder, public_tables):
    path = public_tables / "winequality-white.csv"
    features = pl.read_csv(path, separator=";", n_rows=0, infer_schema=False).columns[:-1]
    data = {"path": str(path), "family": "normal", "response": "quality", "features": features}
    case = run_case(
        {"data": data, "learners": {"deep": {}}, "rivals": NO_RIVALS, "validation": {"repeats": 1}}
    )
    assert case.get(case.bag(), "validation_error").value == pytest.approx(0.50, abs=0.02)


@pytest.mark.parametrize(
    ("file", "columns"),
    [
        ("beMTPL97.csv.gz", "nclaims expo coverage ageph sex bm power agec fuel use fleet long lat"),
        ("dataOhlsson.csv", "antskad duration agarald kon zon mcklass fordald bonuskl"),
        (
            "freMTPL2freq.csv.gz",
            "ClaimNb Exposure Area VehPower VehAge DrivAge BonusMalus VehBrand VehGas Density Region",
        ),
        ("fremotor2freq9907b.csv.gz", "NbClaim Expo Usage VehType VehPower"),
        ("swautoins.csv", "Claims Insured Kilometres Zone Bonus Make"),
    ],
)
def test_the_public_portfolios_have_no_copies(public_tables, file, columns):
    response, exposure, *features = columns.split()
    data = {"response": response, "exposure": exposure, "features": features, "where": f"{exposure} > 0"}
    assert not finds_copies(public_tables / file, data | {"family": "poisson"})
