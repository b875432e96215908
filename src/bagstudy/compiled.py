"""Compile functions with numba, and keep the machine code where it cannot go stale.

numba's private parts are used here, in `tree/calls.py`, and for one address in `tree/intrinsics.py`. Each use
states its reason, and has a test in `tests/tree/test_compiled.py` that fails if numba changes it.
"""

import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from functools import cache, partial
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numba
from llvmlite import binding
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.runtime import rtsys

from bagstudy.storage import timed

FAMILIES = Path(__file__).with_name("families")
# `no_cfunc_wrapper` and `no_cpython_wrapper` are undocumented. They skip entry points that nothing calls, and
# no documented option does. Those would add to the time of compiling. Left unset, `fastmath` would be that of
# whichever caller is compiled first.
DEFAULTS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": False,
    "no_cfunc_wrapper": True,
}
_is_only_loading = ContextVar("is_only_loading", default=False)


def jit(function: Callable[..., Any] | None = None, *, cache: bool = True, **options: Any) -> Any:
    """`numba.njit`, cached on disk, without the GIL, and dividing by zero as numpy does."""
    if function is None:
        return partial(jit, cache=cache, **options)
    compiled = numba.njit(**DEFAULTS | options)(function)
    if cache:
        with suppress(RuntimeError):  # no folder is writable, so each process compiles for itself
            compiled._cache = _Cache(function)
    return compiled


class _StepLibrary(JITCodeLibrary):
    """numba's private holder of one function's LLVM code, without the optimising and the machine code.

    Each caller copies that code and does both again, so numba would repeat them at every level of the calls.
    """

    codegen: Any = SimpleNamespace(set_env=lambda *_: None)  # there is no machine code to tell an address

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _KernelLibrary(JITCodeLibrary):
    """The same holder, optimised without unrolling loops, for which numba has no option.

    Most of our loops are short, so unrolled code is no quicker, and takes twice as long to make. Write x * x
    in compiled code, since x ** 2 stays a loop.
    """

    def _optimize_final_module(self) -> None:
        tuning = binding.create_pipeline_tuning_options(speed_level=3)
        tuning.loop_unrolling = False
        builder = binding.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


def _compiler(holder: type[JITCodeLibrary]) -> type[Compiler]:
    class WithHolder(Compiler):
        def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
            library = holder(target.codegen(), holder.__name__)
            library.enable_object_caching()  # as numba does for its own
            super().__init__(typing, target, library, *others)

    return WithHolder


# A kernel works in arrays that its caller owns, and cannot allocate. The private option `_nrt` is the only
# switch for numba's reference counting, which would cost more than the work on a small node.
kernel = partial(jit, _nrt=False, pipeline_class=_compiler(_KernelLibrary))
# A step is a kernel that only compiled code calls. It is cached as part of its callers.
step = partial(kernel, cache=False, no_cpython_wrapper=True, pipeline_class=_compiler(_StepLibrary))
# A step that is small or hot enough to be copied into its callers.
inline = partial(step, forceinline=True)


class _Cache(FunctionCache):
    """numba's private cache class, with another folder and a quicker load.

    The public `cache=True` has one folder for the whole process, and no way to load code without importing
    numba's whole compiler and scipy.linalg, which every job would wait for.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        config: Any = numba.config
        usual, digest = config.CACHE_DIR, _digest(Path(function.__code__.co_filename).parent)
        config.CACHE_DIR = str(Path(usual or _user_cache()) / digest)
        try:
            super().__init__(function)
        finally:
            config.CACHE_DIR = usual

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Load cached machine code after starting only numba's runtime, and not its compiler."""
        rtsys.initialize(target_context)
        code = timed(self._load_overload, sig, target_context)
        if code is None and _is_only_loading.get():
            raise _NotCachedError
        return code


class _NotCachedError(Exception):
    pass


def only_load(warm: Callable[[], object]) -> bool:
    """Call a function up to the first kernel that it would have to compile, and say whether it met none."""
    token = _is_only_loading.set(True)
    try:
        warm()
    except _NotCachedError:
        return False
    finally:
        _is_only_loading.reset(token)
    return True


def _user_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "bagstudy"


@cache
def _digest(folder: Path) -> str:
    """A hash of the processor, numba's version, and the sources that a folder's compiled code can contain.

    Those are the compiled modules of the folder and of the families, and the families' codes. numba itself
    notices an edit to a function's own file, but not to a callee's or a constant's. And processes that share
    an index file while they compile for different processors can overwrite each other's entries.
    """
    sources = [path.read_bytes() for place in (folder, FAMILIES) for path in sorted(place.glob("*.py"))]
    parts = [source for source in sources if b"bagstudy.compiled" in source or b"llvmlite" in source]
    parts += [(FAMILIES / "family.py").read_bytes(), Path(__file__).read_bytes()]
    parts += [binding.get_host_cpu_name().encode(), binding.get_host_cpu_features().flatten().encode()]
    return hashlib.sha256(b"\0".join([*parts, numba.__version__.encode()])).hexdigest()[:16]
