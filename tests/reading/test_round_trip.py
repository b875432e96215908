"""Random tables, written in random dialects and at random places of a sheet, read back as they were."""

import csv
import gzip
import io
import random

import numpy as np
import pytest
import xlsxwriter
from running import levels

from bagstudy.sources.reading.coding import read_dataset
from bagstudy.study.load import validate

LEVELS = ["01", "1", "1.1", "1.10", "Île", "a, b", "a;b", "a|b", 'the "x"', "true", "2024-01-01"]
NOTES = ["ok", "", "one\ntwo", 'rims 17"', "a, b; c", "#3"]


def random_table(rng):
    size = rng.randint(12, 60)
    columns = {
        "cost": [round(rng.uniform(-1e4, 1e4), rng.choice([1, 2, 6])) for _ in range(size)],
        "sum insured": [rng.choice([None, *rng.sample(range(10**7), 5)]) for _ in range(size - 1)] + [7],
        "zone": rng.choices(LEVELS, k=size),
        "id": list(range(500, 500 + size)),
        "note": ["ok", *rng.choices(NOTES, k=size - 1)],
    }
    return dict(rng.sample(list(columns.items()), len(columns)))


def write_text(rng, folder, titles, header, rows, footers):
    separator, encoding = rng.choice(",;\t| "), rng.choice(["utf-8", "utf-8-sig", "cp1252", "utf-16"])
    mark, ending = rng.choice(".,"), [""] * (separator != " " and rng.random() < 0.3)
    quoting = csv.QUOTE_ALL if separator == " " else rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
    newline = rng.choice(["\n", "\r\n"])
    writer = csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting, lineterminator=newline)
    writer.writerows([*titles, header])
    for row in rows:
        writer.writerow(
            [str(v).replace(".", mark) if isinstance(v, float) else v for v in row] + ending * bool(row)
        )
    writer.writerows(footers)
    path, content = folder / rng.choice(["t.csv", "t.txt", "t.csv.gz"]), text.getvalue().encode(encoding)
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return path, {"encoding": encoding.removesuffix("-sig")}, 0


def write_sheet(rng, folder, titles, header, rows, footers):
    top, left = rng.choice([0, 1, 7, 300]), rng.choice([0, 1, 30])
    with xlsxwriter.Workbook(folder / "t.xlsx") as book:
        for _ in range(rng.randint(0, 2)):
            book.add_worksheet().write_row(0, 0, rng.choice([[], ["cost", "the sum of all claims"]]))
        sheet = book.add_worksheet()
        for at, row in enumerate([*titles, header, *rows, *footers], start=top):
            sheet.write_row(at, rng.randint(0, 40) if len(row) == 1 else left, row)
    return folder / "t.xlsx", {"decimal": rng.choice([None, ".", ","])}, top


@pytest.mark.parametrize("write", [write_text, write_sheet])
@pytest.mark.parametrize("seed", range(40))
def test_a_table_reads_back(tmp_path, write, seed):
    rng = random.Random(seed)
    columns = random_table(rng)
    rows, blanks = [list(row) for row in zip(*columns.values(), strict=True)], rng.randint(0, 3)
    for _ in range(blanks):
        rows.insert(rng.randrange(len(rows)), [])
    titles, footers = (
        [["Motor; cost by zone, 2024"]] * rng.randint(0, 3),
        [["End of list"]] * rng.randint(0, 2),
    )
    header = [rng.choice([str, str.upper, str.title])(name) for name in columns]
    path, keys, top = write(rng, tmp_path, titles, header, rows, footers)
    keys |= {
        "family": "normal",
        "response": "cost",
        "features": ["sum insured", "zone"],
        "categorical": "zone",
    }
    table = read_dataset(validate({"data": keys | {"path": str(path)}}).data, path)
    assert table.sample.y.tolist() == columns["cost"]
    np.testing.assert_array_equal(table.sample.x[:, 0], np.array(columns["sum insured"], dtype=float))
    assert [levels(table)["zone"][int(code)] for code in table.sample.x[:, 1]] == columns["zone"]
    assert table.counts[-3:] == (len(titles), len(footers), blanks + top)
