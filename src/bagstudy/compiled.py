"""Compile functions with numba, and keep the machine code where it cannot go stale."""

import hashlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding
from numba.misc.appdirs import user_cache_dir

DEFAULTS: dict[str, Any] = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def jit(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """`numba.njit`, cached on disk, without the GIL, and dividing by zero as numpy does."""
    if function is None:
        return partial(jit, **options)
    # numba reads its cache folder while it decorates; other packages keep the one they had.
    usual = numba.config.CACHE_DIR  # type: ignore[attr-defined]
    folder = Path(usual or user_cache_dir("bagstudy")) / _digest(Path(function.__code__.co_filename).parent)
    numba.config.CACHE_DIR = str(folder)  # type: ignore[attr-defined]
    try:
        return numba.njit(**DEFAULTS | options)(function)
    finally:
        numba.config.CACHE_DIR = usual  # type: ignore[attr-defined]


# A kernel works in arrays that its caller owns. It cannot allocate, and so counts no references,
# which would cost more than the work on a small node.
kernel = partial(jit, _nrt=False)
# A step is a kernel that only compiled code calls. It is cached as part of its callers.
step = partial(kernel, cache=False, no_cpython_wrapper=True)
# A step that is small or hot enough to be copied into its callers.
inline = partial(step, forceinline=True)


@cache
def _digest(folder: Path) -> str:
    """Name the compiled sources of a folder together with this processor.

    numba notices an edit to a function's own file, but not to a callee's. And processes that share an
    index file while they compile for different processors can overwrite each other's entries.
    """
    sources = [path.read_bytes() for path in sorted(folder.glob("*.py"))]
    parts = [source for source in sources if b"bagstudy.compiled" in source]
    parts += [Path(__file__).read_bytes(), binding.get_host_cpu_name().encode()]
    parts += [binding.get_host_cpu_features().flatten().encode(), numba.__version__.encode()]
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]
