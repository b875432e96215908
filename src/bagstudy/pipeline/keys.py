"""Keys that name a result by all that it depends on, code included. A stale result has another name."""

import hashlib
import io
import pickle
import platform
import sys
from functools import cache
from pathlib import Path
from typing import Any

from bagstudy.home import HOME, PACKAGE
from bagstudy.learners.user_modules import importing_from
from bagstudy.pipeline import imports


def key(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=8).hexdigest()


def content(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def of_task(rules: list[str], spec: object, *inputs: object) -> str:
    """Of what these rules make of a spec and of their inputs, which are given by their own keys."""
    return key(spec, inputs, [content(script(rule)) for rule in rules], of_code(modules_of(rules, spec)))


def script(rule: str) -> Path:
    return HOME / "scripts" / f"{rule}.py"


def modules_of(rules: list[str], spec: object) -> frozenset[str]:
    """Where a job's imports start: in its script, and in the classes of the spec that it loads."""
    modules = {name for rule in rules for name in imports.imported_by(script(rule))}

    class Recorder(pickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            modules.add(type(value).__module__)
            return NotImplemented

    Recorder(io.BytesIO()).dump(spec)
    return frozenset(modules)


@cache
def of_code(modules: frozenset[str]) -> str:
    """Of our own modules, with all that they import."""
    return _digest(imports.closure(modules, [str(PACKAGE.parent)]), _own_content)


def of_estimators(modules: set[str], folder: Path) -> str:
    """Of the code behind a user's estimators.

    Their own modules are imported, since they may extend the search path or compute what they import.
    """
    own = {module for module in modules if not imports.is_library(module, sys.path)}
    with importing_from(folder, own) as loaded:
        return _digest(imports.closure(modules, sys.path, loaded), content)


_own_content = cache(content)


def _digest(found: imports.Imports, read: Any) -> str:
    return key(
        platform.python_version(), found.libraries, {name: read(path) for name, path in found.files.items()}
    )
