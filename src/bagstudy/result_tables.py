"""Result tables as users get them."""

import io

import polars as pl
import polars.selectors as cs

FORMAT_VERSION = 2
SIGNIFICANT_DIGITS = 10
_FORMULA = r'(^|[;\t\r\n])([ "\u00a0\u3000]*[=+\-@＝＋－＠])'


def _versioned(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(format_version=pl.lit(FORMAT_VERSION))


def defused(text: pl.Expr) -> pl.Expr:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it.

    That holds after a semicolon, a tab or a line break too, where some spreadsheets start a new cell.
    """
    return text.str.replace_all(_FORMULA, "$1'$2")


def csv(table: pl.DataFrame) -> bytes:
    safe = table.with_columns(
        defused(cs.string()),
        cs.float().fill_nan(None).round_sig_figs(SIGNIFICANT_DIGITS),
    )
    safe.columns = pl.select(defused(pl.lit(pl.Series(safe.columns)))).to_series().to_list()
    return _versioned(safe).write_csv().encode()


def parquet(table: pl.DataFrame) -> bytes:
    _versioned(table).write_parquet(buffer := io.BytesIO(), row_group_size=2**18)
    return buffer.getvalue()
