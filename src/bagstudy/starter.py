"""Study files to start from."""

import os
import re
import shlex
from pathlib import Path

from bagstudy.errors import StudyError, suggest, with_options
from bagstudy.home import HOME

EXAMPLES = HOME / "config/examples"
PORTFOLIO = "portfolio.csv"
_STUDIES = (".yaml", ".yml")
_TABLES = (".csv", ".tsv", ".txt", ".gz", ".parquet", ".pq", ".xlsx", ".xlsm", ".xls")


def write_example(example: str, name: str) -> str:
    """Writes a commented example, with the made-up portfolio if it reads that, and says what to do next."""
    examples = {path.stem: path for path in sorted(EXAMPLES.glob("*.yaml"))}
    if example not in examples:
        raise StudyError(f"there is no example {example!r}. {suggest(example, examples)}")
    path, content = study_path(name), examples[example].read_bytes()
    files = {path: content}
    if f"path: {PORTFOLIO}".encode() in content:
        table, rows = path.with_name(PORTFOLIO), made_up_portfolio()
        if not (table.is_file() and table.stat().st_size == len(rows) and table.read_bytes() == rows):
            files[table] = rows
    write_new(files)
    return f"Wrote {' and '.join(map(str, files))}. Next: {run_command(path)}"


def is_table(name: str) -> bool:
    """Whether the word after `init --data` means a table, and not the study file to write."""
    suffix = Path(name).suffix.lower()
    return suffix in _TABLES or (suffix not in _STUDIES and os.path.isfile(name))


def write_for_table(
    table: Path, name: str | None, response: str | None, exposure: str | None, **dialect: str
) -> str:
    """Writes a study file with guesses about the table, and says what they are."""
    from bagstudy.proposal.study_file import propose
    from bagstudy.proposal.survey import Hints

    if not table.is_file():
        raise StudyError(
            f"there is no file {table}. For a made-up table to try, write: bagstudy init --data study.yaml"
        )
    stem = re.sub(r"[^\w+-]+", "_", Path(table.name.removesuffix(".gz")).stem).strip("+-") or "study"
    path = study_path(stem if name is None else name)
    _check_new([path])
    try:
        text, remarks = propose(table, path, Hints(**dialect), response, exposure)
    except StudyError as error:
        raise with_options(error) from None
    write_new({path: text.encode()})
    return "\n".join([*remarks, f"Wrote {path}. Once you have checked it: {run_command(path)}"])


def study_path(name: str) -> Path:
    if os.path.basename(name) in ("", ".", ".."):
        raise IsADirectoryError(
            f"{name!r} names no file. Try: bagstudy init {shlex.quote(os.path.join(name, 'study.yaml'))}"
        )
    return Path(name if name.lower().endswith(_STUDIES) else f"{name}.yaml")


def run_command(path: Path) -> str:
    return f"bagstudy run {shlex.quote(f'./{path}' if str(path).startswith('-') else str(path))}"


def write_new(files: dict[Path, bytes]) -> None:
    """Writes nothing unless all the files are new. They stand in one folder."""
    _check_new(list(files))
    for target, content in files.items():
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("xb") as file:
            file.write(content)


def _check_new(files: list[Path]) -> None:
    path, *beside = files
    if os.path.lexists(path):
        raise FileExistsError(f"{path} exists already, and is left as it is. Name another file.")
    for target in filter(os.path.lexists, beside):
        raise FileExistsError(
            f"{target} exists already, and is left as it is. This example needs a table of its own under "
            f"that name, so write it to another folder, as in example/{path.name}."
        )
    for parent in path.parents:
        if os.path.lexists(parent) and not parent.is_dir():
            raise NotADirectoryError(f"{parent} is not a folder, so {path} cannot be written.")


def made_up_portfolio(policies: int = 40_000) -> bytes:
    """Simulated motor policies as CSV, with an interaction between age and power."""
    import numpy as np
    import polars as pl

    rng = np.random.default_rng(0)
    age, power = rng.integers(18, 81, policies), rng.integers(4, 13, policies)
    region = rng.choice(4, policies, p=[0.35, 0.3, 0.2, 0.15])
    exposure = np.minimum(rng.uniform(0.05, 1.6, policies), 1).round(2)
    youth = np.exp((18 - age) / 8)
    rate = 0.08 * (1 + youth * power**2 / 15) * (1 + (age / 80) ** 6) * np.array([0.8, 1, 1.2, 1.7])[region]
    columns = {
        "age": age,
        "power": power,
        "region": np.array(["rural", "town", "suburb", "city"])[region],
        "fuel": rng.choice(["petrol", "diesel"], policies),
        "exposure": exposure,
        "claims": rng.poisson(rate * exposure),
    }
    return pl.DataFrame(columns).write_csv().encode()
