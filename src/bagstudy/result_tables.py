"""Result tables as users get them."""

import io

import polars as pl
import polars.selectors as cs

FORMAT_VERSION = 1
SIGNIFICANT_DIGITS = 10


def _versioned(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(format_version=pl.lit(FORMAT_VERSION))


def csv(table: pl.DataFrame) -> bytes:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    safe = table.with_columns(
        cs.string().str.replace(r"^(\s*[=+\-@]|[\t\r])", "'$1"),
        cs.float().fill_nan(None).round_sig_figs(SIGNIFICANT_DIGITS),
    )
    return _versioned(safe).write_csv().encode()


def parquet(table: pl.DataFrame) -> bytes:
    _versioned(table).write_parquet(buffer := io.BytesIO(), row_group_size=2**18)
    return buffer.getvalue()
