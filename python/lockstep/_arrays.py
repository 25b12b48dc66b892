"""NumPy, CuPy and PyTorch arrays behind one face. The last two are never imported from here."""

import contextlib
import sys
from typing import Any

import numpy as np


class Host:
    """NumPy's arrays, and the base for those that lie on a GPU."""

    gpu: int | None = None
    module: Any = np

    def complex(self, values: Any) -> Any:
        """The same array if it is contiguous complex128, and otherwise a copy that is."""
        if hasattr(values, "detach"):
            values = values.detach().resolve_conj()
        return self.module.ascontiguousarray(values, dtype=np.complex128)

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        return self.module.empty(shape, dtype)

    def view(self, array: Any, dtype: str) -> Any:
        return array.view(getattr(self.module, dtype))

    def address(self, array: Any) -> int:
        return int(array.ctypes.data)

    def current(self) -> contextlib.AbstractContextManager[Any]:
        return contextlib.nullcontext()

    def synchronise(self) -> None:
        """Waits for the caller's stream: Lockstep works on streams of its own."""


class CuPy(Host):
    def __init__(self, array: Any) -> None:
        self.module, self.device, self.gpu = sys.modules["cupy"], array.device, array.device.id

    def address(self, array: Any) -> int:
        return int(array.data.ptr)

    def current(self) -> contextlib.AbstractContextManager[Any]:
        device: contextlib.AbstractContextManager[Any] = self.module.cuda.Device(self.gpu)
        return device

    def synchronise(self) -> None:
        self.module.cuda.get_current_stream().synchronize()


class Torch(Host):
    def __init__(self, array: Any) -> None:
        self.module, self.device, self.gpu = sys.modules["torch"], array.device, array.device.index

    def complex(self, values: Any) -> Any:
        return values.detach().to(self.module.complex128).resolve_conj().contiguous()

    def empty(self, shape: tuple[int, ...], dtype: str) -> Any:
        return self.module.empty(shape, dtype=getattr(self.module, dtype), device=self.device)

    def address(self, array: Any) -> int:
        return int(array.data_ptr())

    def synchronise(self) -> None:
        self.module.cuda.current_stream(self.device).synchronize()


def home_of(array: Any) -> Host:
    if isinstance(array, getattr(sys.modules.get("cupy"), "ndarray", ())):
        return CuPy(array)
    if getattr(array, "is_cuda", False) is True and "torch" in sys.modules:
        return Torch(array)
    return Host()
