"""Keys that name a result by all that it depends on, code included. A stale result has another name."""

import hashlib
import importlib.machinery
import importlib.metadata
import importlib.util
import json
import re
from functools import cache
from pathlib import Path

from bagstudy.home import HOME, PACKAGE

# The code behind each kind of result, as patterns in the package.
_FITTING = (
    "compiled.py",
    "study/formulas.py",
    "job.py",
    "sample.py",
    "streams.py",
    "tree/*.py",
    "fitting/*.py",
)
_CODE = {
    "compiled": ("compiled.py", "tree/*.py", "fitting/*.py"),
    "simulated": (*_FITTING, "simulation/*.py", "pipeline/fit_steps.py", "pipeline/source_steps.py"),
    "data": (*_FITTING, "data/*.py", "pipeline/fit_steps.py"),
    "table": ("formulas.py", "sample.py", "streams.py", "data/*.py"),
    "summary": ("measures/*.py", "tables.py", "pipeline/measure_steps.py"),
    "theory": (
        "functionals.py",
        "measures/*.py",
        "streams.py",
        "tables.py",
        "tree/*.py",
        "pipeline/measure_steps.py",
    ),
    "claims": ("claims/*.py", "charts/names.py", "wording.py", "pipeline/report_steps.py"),
    "figures": ("charts/*.py", "wording.py", "pipeline/report_steps.py"),
    "report": ("report/*.py", "wording.py", "pipeline/report_steps.py"),
}
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "polars")  # a new version may draw or fit otherwise


def key(*parts: object) -> str:
    return hashlib.blake2b(json.dumps(parts, default=repr).encode(), digest_size=8).hexdigest()


def content(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@cache
def code(kind: str) -> str:
    paths = [path for pattern in _CODE[kind] for path in sorted(PACKAGE.glob(pattern))]
    if kind == "report":
        paths += sorted(path for path in (HOME / "reports/templates").rglob("*") if path.is_file())
    return key(_versions(), [content(path) for path in paths])


@cache
def _versions() -> list[str]:
    return [importlib.metadata.version(library) for library in _LIBRARIES]


@cache
def estimator_code(name: str, folder: Path) -> str:
    """The source of an estimator's package, or if installed its version, found without importing it."""
    package = name.partition(".")[0]
    spec = importlib.util.find_spec(package) or importlib.machinery.PathFinder.find_spec(
        package, [str(folder)]
    )
    if spec is None or package == "sklearn":
        return package
    roots = [Path(root) for root in spec.submodule_search_locations or []]
    if roots and roots[0].parent.name in ("site-packages", "dist-packages"):
        distributions = importlib.metadata.packages_distributions().get(package, [])
        return key([importlib.metadata.version(distribution) for distribution in distributions])
    paths = [path for root in roots for path in sorted(root.rglob("*.py"))] or _with_neighbours(
        Path(str(spec.origin))
    )
    return key([content(path) for path in paths])


def _with_neighbours(module: Path) -> list[Path]:
    """A module, and those beside it that it names, directly or through them."""
    found = [module] if module.is_file() else []
    for path in found:  # the list grows as it is read
        words = set(re.findall(rb"\w+", path.read_bytes()))
        found += [
            other
            for other in sorted(module.parent.glob("*.py"))
            if other.stem.encode() in words and other not in found
        ]
    return found
