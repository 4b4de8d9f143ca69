"""Compiling an inner loop with Numba, which is imported only when that is needed."""

import ctypes
import hashlib
import inspect
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np
import platformdirs

from glyphlab.errors import GlyphlabError
from glyphlab.files import write_atomically

Decorator = Callable[[Callable[..., Any]], Any]
Kind = tuple[str, int]  # An argument's dtype, and its number of axes.

_compiling = threading.RLock()


def compiled(**options: Any) -> Decorator:
    """`njit` without the GIL, and cached if some folder can be written."""

    def decorate(function: Callable[..., Any]) -> Any:
        from numba import njit

        try:
            return njit(cache=True, nogil=True, **options)(function)
        except RuntimeError:
            return njit(nogil=True, **options)(function)

    return decorate


def standalone(**options: Any) -> Decorator:
    """`compiled`, as machine code that later runs load without Numba, which is slow to start.

    The loop may neither allocate nor raise, since both call into Numba. It takes C-contiguous
    arrays and numbers, and returns what its annotation says: a float, an int, a bool or None.
    Other loops that it calls must be in the same file.
    """
    return lambda function: Standalone(function, options)


class Standalone:
    """A loop that is compiled or loaded when it first meets each set of argument types."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self.py_func: Any = function
        self._options = {"error_model": "numpy", **options}
        self._returns = inspect.signature(function, eval_str=True).return_annotation
        self._loaded: dict[tuple[Kind, ...], Callable[..., Any]] = {}

    def __call__(self, *arguments: Any) -> Any:
        kinds, words = [], []
        for value in map(np.asarray, arguments):
            if not value.flags.c_contiguous:
                raise TypeError(f"{self.py_func.__name__} takes only C-contiguous arrays.")
            kinds.append((value.dtype.str, value.ndim))
            words += [value.ctypes.data, *value.shape] if value.ndim else [value.item()]
        if (signature := tuple(kinds)) not in self._loaded:
            with _compiling:
                if signature not in self._loaded:
                    self._loaded[signature] = self._load(signature)
        return self._loaded[signature](*words)

    def _load(self, kinds: tuple[Kind, ...]) -> Callable[..., Any]:
        from llvmlite import binding as llvm

        machine, processor = _this_machine()
        sources = (Path(file).read_bytes() for file in (__file__, inspect.getfile(self.py_func)))
        key = repr((*sources, self.py_func.__qualname__, kinds, processor)).encode()
        path = _folder() / f"{self.py_func.__name__}-{_checksum(key).hex()[:32]}.o"
        if (code := _read(path)) is None:
            code = machine.emit_object(self._compile(kinds, machine))
            with suppress(GlyphlabError):  # With nowhere to keep it, each run compiles.
                write_atomically(path, _checksum(code) + code)
        engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
        address = engine.get_function_address("entry")
        engine.detach()  # The code must outlive any thread that still runs it at exit.
        words: list[Any] = []
        for dtype, axes in kinds:
            array = [ctypes.c_void_p] + [ctypes.c_ssize_t] * axes
            words += array if axes else [np.ctypeslib.as_ctypes_type(dtype)]
        returns = self._returns and np.ctypeslib.as_ctypes_type(self._returns)
        return ctypes.CFUNCTYPE(returns, *words)(address)

    def _compile(self, kinds: tuple[Kind, ...], machine: Any) -> Any:
        """An LLVM module whose `entry` takes each array as its address and its lengths."""
        import numba
        from llvmlite import binding as llvm

        words, arguments = {}, []
        for place, (dtype, axes) in enumerate(kinds):
            name, number = f"a{place}", numba.from_dtype(np.dtype(dtype))
            lengths = [f"{name}_{axis}" for axis in range(axes)]
            words[name] = numba.types.CPointer(number) if axes else number
            words |= dict.fromkeys(lengths, numba.intp)
            arguments.append(f"carray({name}, ({', '.join(lengths)},))" if axes else name)
        scope = {"loop": self._dispatcher, "carray": numba.carray, "__name__": __name__}
        entry = eval(f"lambda {', '.join(words)}: loop({', '.join(arguments)})", scope)
        returns = numba.from_dtype(np.dtype(self._returns)) if self._returns else numba.void
        function = numba.cfunc(returns(*words.values()))(entry)
        module = llvm.parse_assembly(function.inspect_llvm())
        module.get_function(function.native_name).name = "entry"
        _drop_unreached(module, machine)
        for part in module.functions:
            if part.is_declaration and part.name.lower().startswith(("numba", "nrt", "py")):
                raise TypeError(f"{self.py_func.__name__} is not standalone: it calls {part.name}.")
        return module

    @cached_property
    def _dispatcher(self) -> Any:
        """The loop as Numba's own kind of function, and so are the loops that it calls."""
        from numba import njit

        code, scope = self.py_func.__code__, dict(self.py_func.__globals__)
        for name in code.co_names:
            if isinstance(scope.get(name), Standalone):
                scope[name] = scope[name]._dispatcher
        bare: dict[str, Any] = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        return njit(**self._options | bare)(FunctionType(code, scope))


def _drop_unreached(module: Any, machine: Any) -> None:
    """Remove what `entry` cannot reach, such as Numba's report of an error that never comes."""
    from llvmlite import binding as llvm

    for part in (*module.functions, *module.global_variables):
        if not part.is_declaration and part.name != "entry":
            part.linkage = llvm.Linkage.internal
    passes = llvm.create_new_module_pass_manager()
    passes.add_ipsccp_pass()
    passes.add_simplify_cfg_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))


def _this_machine() -> tuple[Any, tuple[str, ...]]:
    """LLVM's target for this processor, and all that tells its code from that of another."""
    import llvmlite
    from llvmlite import binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple, name = llvm.get_process_triple(), llvm.get_host_cpu_name()
    features = llvm.get_host_cpu_features().flatten()
    machine = llvm.Target.from_triple(triple).create_target_machine(name, features, opt=3, jit=True)
    return machine, (triple, name, features, llvmlite.__version__)


def _folder() -> Path:
    chosen = os.environ.get("NUMBA_CACHE_DIR")
    return Path(chosen or platformdirs.user_cache_path("glyphlab") / "compiled")


def _read(path: Path) -> bytes | None:
    """Stored code, if it is whole. Damaged code would end the process."""
    with suppress(OSError):
        content = path.read_bytes()
        if content[:32] == _checksum(code := content[32:]):
            return code
    return None


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()
