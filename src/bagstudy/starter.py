"""Study files to start from."""

import os
import shlex
from pathlib import Path

from bagstudy.home import HOME

EXAMPLES = HOME / "config/examples"


def write_starter(name: str, data: bool) -> str:
    """Writes the files, none of which may exist, and says what to do next."""
    if os.path.basename(name) in ("", ".", ".."):
        raise IsADirectoryError(
            f"{name!r} names no file. Try: bagstudy init {shlex.quote(os.path.join(name, 'study.yaml'))}"
        )
    path = Path(name if name.lower().endswith((".yaml", ".yml")) else f"{name}.yaml")
    files = {path: (EXAMPLES / ("portfolio.yaml" if data else "scenario.yaml")).read_bytes()}
    if data:
        files[path.with_name("portfolio.csv")] = made_up_portfolio()
    for target in filter(os.path.lexists, files):
        raise FileExistsError(f"{target} exists already, and is left as it is. Name another file.")
    for parent in path.parents:
        if os.path.lexists(parent) and not parent.is_dir():
            raise NotADirectoryError(f"{parent} is not a folder, so {path} cannot be written.")
    path.parent.mkdir(parents=True, exist_ok=True)
    for target, content in files.items():
        with target.open("xb") as file:
            file.write(content)
    word = shlex.quote(f"./{path}" if str(path).startswith("-") else str(path))
    return f"Wrote {' and '.join(map(str, files))}. Next: bagstudy run {word} --cores 2"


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
