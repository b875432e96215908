"""Which source files and which installed libraries a piece of code imports, directly or through others."""

import ast
import importlib.metadata
import re
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import NamedTuple

from bagstudy.learners.user_modules import LIBRARY_FOLDERS

_NAMED_IN_A_CALL = re.compile(rb"""(?:import_module|__import__|runner\.run)\(\s*["']([\w.]+)["']""")
_REQUIREMENT = re.compile(r"^Requires-Dist: ([\w.-]+)(?!.*\bextra ==)", re.MULTILINE)


class Imports(NamedTuple):
    files: dict[str, Path]  # by module
    libraries: list[str]  # each with its version


def closure(
    modules: Iterable[str], search: Sequence[str], loaded: Mapping[str, Path] | None = None
) -> Imports:
    """Follow every import statement, also those inside functions, without running any of them.

    A module in `search` that no installed library provides is followed as source. Of a library, only the
    version is taken, with those of the libraries that it requires. `loaded` are modules that were seen to be
    imported, which may stand where no search would find them.
    """
    files = {name: path for name, path in (loaded or {}).items() if path.is_file()}
    installed, seen, waiting = set(), set(), list(modules)
    for name, path in files.items():
        waiting += imported_by(path, name if path.stem == "__init__" else name.rpartition(".")[0])
    while waiting:
        if (name := waiting.pop()) in seen or not name or name.partition(".")[0] in sys.stdlib_module_names:
            continue
        seen.add(name)
        top, spec = name.partition(".")[0], _find(name, tuple(search))
        if top != "bagstudy" and (spec is None or LIBRARY_FOLDERS & _folders(spec)):
            installed.add(top)
        elif spec:
            waiting.append(name.rpartition(".")[0])  # importing a module runs its package first
            if spec.origin:
                waiting += imported_by(files.setdefault(name, Path(spec.origin)), spec.parent or "")
    return Imports(dict(sorted(files.items())), _versions(installed))


def is_library(module: str, search: Sequence[str]) -> bool:
    """Whether an installed library provides it, so that a version stands for its code."""
    spec = _find(module.partition(".")[0], tuple(search))
    return bool(spec and LIBRARY_FOLDERS & _folders(spec))


@cache
def imported_by(path: Path, package: str = "") -> list[str]:
    """The names that a file imports. After `from a import b`, b may or may not be a module."""
    if path.suffix != ".py":
        return []
    source = path.read_bytes()
    names = [name.decode() for name in _NAMED_IN_A_CALL.findall(source)]
    try:
        statements = list(_statements(ast.parse(source)))
    except SyntaxError:  # it will be reported when it is imported
        return names
    for node in statements:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parent = package.rsplit(".", node.level - 1)[0] if node.level else ""
            module = ".".join(filter(None, [parent, node.module]))
            names += [module, *(f"{module}.{alias.name}" for alias in node.names)]
    return names


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    for block in ("body", "orelse", "handlers", "finalbody", "cases"):
        for statement in getattr(node, block, ()):
            yield statement
            yield from _statements(statement)


@cache
def _find(name: str, search: tuple[str, ...]) -> ModuleSpec | None:
    parent, _, last = name.rpartition(".")
    if parent:
        package = _find(parent, search)
        search = tuple((package and package.submodule_search_locations) or ())
    spec = PathFinder.find_spec(last, list(search))
    if spec:
        spec.name = name
    return spec


def _folders(spec: ModuleSpec) -> set[str]:
    return set(Path(spec.origin or next(iter(spec.submodule_search_locations or [""]))).parts)


def _versions(packages: set[str]) -> list[str]:
    providers, metadata = _libraries()
    found, waiting = set(), [library for package in packages for library in providers.get(package, [])]
    while waiting:
        if (library := waiting.pop()) in metadata and library not in found:
            found.add(library)
            waiting += map(_normalised, _REQUIREMENT.findall(metadata[library]))
    return sorted(f"{library} {_field('Version', metadata[library])}" for library in found - {"bagstudy"})


@cache
def _libraries() -> tuple[dict[str, list[str]], dict[str, str]]:
    """The libraries behind each importable package, and each one's metadata.

    `importlib.metadata.packages_distributions` gives the first too, but would add a quarter to a short run.
    """
    providers: dict[str, list[str]] = {}
    metadata: dict[str, str] = {}
    for distribution in importlib.metadata.distributions():
        text = distribution.read_text("METADATA") or distribution.read_text("PKG-INFO") or ""
        metadata.setdefault(library := _normalised(_field("Name", text)), text)
        listing = distribution.read_text("RECORD") or distribution.read_text("top_level.txt") or ""
        for package in set(re.findall(r"^\w+", listing, re.MULTILINE)):
            providers.setdefault(package, []).append(library)
    return providers, metadata


def _field(name: str, metadata: str) -> str:
    return metadata.partition(f"\n{name}: ")[2].partition("\n")[0]


def _normalised(library: str) -> str:
    return re.sub(r"[-_.]+", "-", library).lower()
