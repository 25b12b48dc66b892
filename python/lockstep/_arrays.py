"""NumPy, CuPy and PyTorch arrays behind one face. The last two are never imported from here."""

import contextlib
import ctypes
import sys
from typing import Any

import numpy as np

_NO_CONTEXT = contextlib.nullcontext()


class Host:
    """NumPy's arrays, and the base for those of other libraries."""

    gpu: int | None = None
    module: Any = np
    arrays: type = np.ndarray

    def complex(self, values: Any) -> Any:
        """The same array if it is contiguous complex128, and otherwise a copy that is."""
        if hasattr(values, "detach"):
            values = values.detach().resolve_conj()
        return self.module.ascontiguousarray(values, dtype=np.complex128)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        return self.module.empty(shape, dtype)

    def view(self, array: Any, dtype: str) -> Any:
        return array.view(dtype)

    def adopt(self, array: Any) -> Any:
        """One of these arrays, from one of NumPy's or of its own."""
        return self.module.asarray(array)

    def numpy(self, array: Any) -> Any:
        return array

    def address(self, array: Any) -> int:
        # This takes a third of the time of `ctypes.data`, but needs a byte that may be written.
        try:
            return ctypes.addressof(ctypes.c_char.from_buffer(array))
        except (TypeError, ValueError):
            return int(array.ctypes.data)

    def current(self) -> contextlib.AbstractContextManager[Any]:
        return _NO_CONTEXT

    def synchronise(self) -> None:
        """Waits for the caller's stream: Lockstep works on streams of its own."""


class CuPy(Host):
    def __init__(self, array: Any) -> None:
        self.module, self.device, self.gpu = sys.modules["cupy"], array.device, array.device.id
        self.arrays = self.module.ndarray

    def adopt(self, array: Any) -> Any:
        with self.current():
            return self.module.asarray(array)

    def numpy(self, array: Any) -> Any:
        return array.get()

    def address(self, array: Any) -> int:
        return int(array.data.ptr)

    def current(self) -> contextlib.AbstractContextManager[Any]:
        device: contextlib.AbstractContextManager[Any] = self.module.cuda.Device(self.gpu)
        return device

    def synchronise(self) -> None:
        self.module.cuda.get_current_stream().synchronize()


class Torch(Host):
    def __init__(self, array: Any) -> None:
        self.module, self.device = sys.modules["torch"], array.device
        self.gpu, self.arrays = array.device.index if array.is_cuda else None, self.module.Tensor

    def complex(self, values: Any) -> Any:
        return values.detach().to(self.module.complex128).resolve_conj().contiguous()

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        return self.module.empty(shape, dtype=getattr(self.module, dtype), device=self.device)

    def view(self, array: Any, dtype: str) -> Any:
        return array.view(getattr(self.module, dtype))

    def adopt(self, array: Any) -> Any:
        return self.module.as_tensor(array, device=self.device)

    def numpy(self, array: Any) -> Any:
        return array.numpy(force=True)

    def address(self, array: Any) -> int:
        return int(array.data_ptr())

    def synchronise(self) -> None:
        self.module.cuda.current_stream(self.device).synchronize()


HOST = Host()


def home_of(array: Any, anywhere: bool = False) -> Host:
    """A tensor on the CPU is read as NumPy's, unless PyTorch's are wanted from `anywhere`."""
    if type(array) is np.ndarray:
        return HOST
    if isinstance(array, getattr(sys.modules.get("cupy"), "ndarray", ())):
        return CuPy(array)
    on_gpu = getattr(array, "is_cuda", None)
    if (on_gpu is True or (anywhere and on_gpu is False)) and "torch" in sys.modules:
        return Torch(array)
    return HOST
