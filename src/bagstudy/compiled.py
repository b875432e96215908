"""Compile functions with numba, and keep the machine code where it cannot go stale."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
from llvmlite import binding
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.misc.appdirs import user_cache_dir

from bagstudy.storage import timed

DEFAULTS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def jit(function: Callable[..., Any] | None = None, *, cache: bool = True, **options: Any) -> Any:
    """`numba.njit`, cached on disk, without the GIL, and dividing by zero as numpy does."""
    if function is None:
        return partial(jit, cache=cache, **options)
    compiled = numba.njit(**DEFAULTS | options)(function)
    if cache:
        with suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
            compiled._cache = _Cache(function)
    return compiled


# A kernel works in arrays that its caller owns. It cannot allocate, and so counts no references,
# which would cost more than the work on a small node.
kernel = partial(jit, _nrt=False)
# A step is a kernel that only compiled code calls. It is cached as part of its callers.
step = partial(kernel, cache=False, no_cpython_wrapper=True)
# A step that is small or hot enough to be copied into its callers.
inline = partial(step, forceinline=True)


class _Cache(FunctionCache):
    """numba's cache, in a subfolder of NUMBA_CACHE_DIR or of the user's cache that is named by `_digest`."""

    def __init__(self, function: Callable[..., Any]) -> None:
        config: Any = numba.config
        usual, digest = config.CACHE_DIR, _digest(Path(function.__code__.co_filename).parent)
        config.CACHE_DIR = str(Path(usual or user_cache_dir("bagstudy")) / digest)
        try:
            super().__init__(function)
        finally:
            config.CACHE_DIR = usual

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Start only the runtime. numba would import its whole compiler, and scipy.linalg with it."""
        rtsys.initialize(target_context)
        return timed(self._load_overload, sig, target_context)


@cache
def _digest(folder: Path) -> str:
    """Name the compiled sources of a folder together with this processor.

    numba notices an edit to a function's own file, but not to a callee's. And processes that share an
    index file while they compile for different processors can overwrite each other's entries.
    """
    sources = [path.read_bytes() for path in sorted(folder.glob("*.py"))]
    parts = [source for source in sources if b"bagstudy.compiled" in source or b"llvmlite" in source]
    parts += [Path(__file__).read_bytes(), binding.get_host_cpu_name().encode()]
    parts += [binding.get_host_cpu_features().flatten().encode(), numba.__version__.encode()]
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]
