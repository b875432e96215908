"""`bagstudy predict`: from a saved model and a table to a scored file."""

import os
from collections.abc import Sequence
from pathlib import Path

from bagstudy.errors import StudyError, with_options
from bagstudy.pipeline import ownership, terminal
from bagstudy.scoring.model_file import load
from bagstudy.scoring.new_rows import Dialect
from bagstudy.scoring.scored_table import ScoredTable
from bagstudy.scoring.writers import WRITERS


def predict(model: Path, table: Path, output: Path, keep: Sequence[str], dialect: Dialect) -> str:
    """Writes the output, and returns what to tell the user."""
    for path in (model, table):
        if not path.is_file():
            raise StudyError(f"there is no file {path}.")
        if output.exists() and output.samefile(path):
            raise StudyError(f"--output: {output} is an input of this command. Name another file.")
    if not (writer := WRITERS.get(output.suffix.lower())):
        raise StudyError(f"--output: the name must end in one of {', '.join(WRITERS)}.")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    scored = ScoredTable(load(model), keep, dialect, cores)

    def progress(done: int, rows: int) -> None:
        writer.check_rows(rows)
        share = done / max(rows, done, 1)
        terminal.show(f"{terminal.bar(share, 30)} {done:,} rows")

    try:
        with ownership.scored_file(output) as file:
            writer.write(scored.batches(table, progress), file)
    except StudyError as error:
        raise with_options(error) from None
    finally:
        terminal.show("")
    return "\n".join([f"Wrote {scored.rows:,} row{'s' * (scored.rows > 1)} to {output}.", *scored.remarks()])
