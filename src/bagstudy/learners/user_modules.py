"""Importing the modules that stand beside a study file, without mixing up those of two studies."""

import importlib
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
_PYTHON_AND_US = (
    sysconfig.get_path("stdlib"),
    sysconfig.get_config_var("DESTSHARED"),
    Path(__file__).parents[1],
)


@contextmanager
def importing_from(folder: Path, modules: Iterable[str] = ()) -> Iterator[dict[str, Path]]:
    """Import these modules, and give the place of each of the user's own modules that this loads.

    Those are forgotten afterwards, so that another study's `model.py` is not taken for this one's.
    """
    path, before, bytecode = list(sys.path), set(sys.modules), sys.dont_write_bytecode
    sys.path.append(str(folder))
    sys.dont_write_bytecode = True  # Python would miss an edit that keeps a file's size and second

    def loaded() -> dict[str, Path]:
        places = {name: _place(sys.modules[name]) for name in set(sys.modules) - before}
        return {
            name: Path(place) for name, place in places.items() if place and not _is_installed(Path(place))
        }

    try:
        importlib.invalidate_caches()
        for module in modules:
            with suppress(Exception):  # the learner's own check reports it
                importlib.import_module(module)
        yield loaded()
    finally:
        for name in loaded():
            del sys.modules[name]
        sys.path[:], sys.dont_write_bytecode = path, bytecode


def _place(module: object) -> str:
    attributes = getattr(module, "__dict__", {})
    return attributes.get("__file__") or next(iter(attributes.get("__path__") or ()), "")


def _is_installed(place: Path) -> bool:
    """Python's prefix would say too much: a study may stand under /usr, or in its environment's folder."""
    return bool(LIBRARY_FOLDERS & set(place.parts)) or any(
        map(place.is_relative_to, filter(None, _PYTHON_AND_US))
    )
