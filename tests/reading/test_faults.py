"""Each folder under faults/ has a made-up table that gives the rows of clean/, or the line at fault."""

from pathlib import Path

import numpy as np
import pytest
from running import levels

from bagstudy.errors import StudyError
from bagstudy.sources.reading.coding import read_dataset
from bagstudy.study.load import load_study

FAULTS = Path(__file__).parent / "faults"
REFUSED = {
    "one-ragged-row": "line 138 .* has 9 cells",
    "second-extract-is-wider": "line 81 .* second header",
    "stray-quotes": "line 41 .* opens a quote",
    "totals-on-top": "line 2 .* total",
    "zip-archive": "is a zip archive",
}


def read(name):
    study = load_study(FAULTS / name / "study.yaml")
    return read_dataset(study.data, FAULTS / name / study.data.path, (), study.validation.holdout)


@pytest.mark.parametrize("name", sorted({path.name for path in FAULTS.iterdir()} - {"clean", *REFUSED}))
def test_the_rows_are_those_of_the_clean_table(name):
    table, clean = read(name), read("clean")
    np.testing.assert_array_equal(table.sample.y, clean.sample.y)
    np.testing.assert_array_equal(table.sample.exposure, clean.sample.exposure)
    np.testing.assert_array_equal(table.held_out, clean.held_out)
    np.testing.assert_array_equal(table.sample.x[:, :2], clean.sample.x[:, :2])
    pairs = set(zip(table.sample.x[:, 2], clean.sample.x[:, 2], strict=True))  # zones may have other names
    assert len(pairs) == len(levels(table)["zone"]) == len(levels(clean)["zone"])


@pytest.mark.parametrize(("name", "message"), REFUSED.items())
def test_the_message_names_the_line_or_the_cause(name, message):
    with pytest.raises(StudyError, match=message):
        read(name)
