"""Result tables as users get them."""

from pathlib import Path

import polars as pl
import polars.selectors as cs

from bagstudy.storage import write_bytes, writing

FORMAT_VERSION = 1
SIGNIFICANT_DIGITS = 10


def _versioned(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(format_version=pl.lit(FORMAT_VERSION))


def write_csv(path: Path, table: pl.DataFrame) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.with_columns(
        cs.string().str.replace(r"^(\s*[=+\-@]|[\t\r])", "'$1"),
        cs.float().fill_nan(None).round_sig_figs(SIGNIFICANT_DIGITS),
    )
    write_bytes(path, _versioned(safe).write_csv().encode())


def write_parquet(path: Path, table: pl.DataFrame) -> None:
    with writing(path) as file:
        _versioned(table).write_parquet(file, row_group_size=2**18)
