"""The C library through ctypes. Its declarations are read from lockstep.h, so they cannot drift."""

import ctypes
import functools
import os
import re
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from lockstep_native import locate, nvrtc_libraries

_SCALARS = {
    "void": None,
    "bool": ctypes.c_bool,
    "char": ctypes.c_char,
    "int": ctypes.c_int,
    "unsigned": ctypes.c_uint,
    "float": ctypes.c_float,
    "double": ctypes.c_double,
    "size_t": ctypes.c_size_t,
    **{
        f"{sign}int{bits}_t": getattr(ctypes, f"c_{sign}int{bits}")
        for sign in ("", "u")
        for bits in (8, 16, 32, 64)
    },
}


class _Header:
    """Reads the little of C that the header uses. Every pointer but text is a plain address."""

    def __init__(self, text: str) -> None:
        self.names: dict[str, Any] = dict(_SCALARS)
        text = re.sub(r"/\*.*?\*/|^#[^\n]*|\bconst\b", "", text, flags=re.S | re.M)
        for name, body in re.findall(r"\benum\s*(\w*)\s*\{(.*?)\}", text, re.S):
            self.names[name] = ctypes.c_int
            self._read_enumeration(body)
        for name, body in re.findall(r"\bstruct (\w+) \{(.*?)\}", text, re.S):
            fields = [field for line in body.split(";")[:-1] for field in self._fields(line)]
            self.names[name] = type(name, (ctypes.Structure,), {"_fields_": fields})
        self.functions = re.findall(r"LOCKSTEP_API([^(]*?)(\w+)\((.*?)\);", text, re.S)

    def _read_enumeration(self, body: str) -> None:
        value = -1
        for entry in filter(str.strip, body.split(",")):
            name, _, terms = entry.partition("=")
            value = sum(map(self._constant, terms.split("|"))) if terms else value + 1
            self.names[name.strip()] = value

    def _constant(self, term: str) -> int:
        base, _, shift = (part.strip() for part in term.partition("<<"))
        return int(self.names.get(base, base)) << int(shift or 0)

    def _fields(self, line: str) -> list[tuple[str, Any]]:
        if callback := re.fullmatch(r"(.*?)\(\*(\w+)\)\((.*)\)", line, re.S):
            result, name, arguments = callback.groups()
            return [(name, ctypes.CFUNCTYPE(self.type_of(result), *self.types_of(arguments)))]
        base, declarators = line.split(None, 1)
        fields = []
        for stars, name, length in re.findall(r"([*\s]*)(\w+)(?:\[(\w+)\])?", declarators):
            kind = self.type_of(f"{base} {stars}")
            fields.append((name, kind * self._constant(length) if length else kind))
        return fields

    def type_of(self, declaration: str) -> Any:
        base, stars = declaration.replace("*", " ").split()[0], declaration.count("*")
        if stars:
            return ctypes.c_char_p if (base, stars) == ("char", 1) else ctypes.c_void_p
        return self.names[base]

    def types_of(self, arguments: str) -> list[Any]:
        return [kind for kind in map(self.type_of, arguments.split(",")) if kind]


def _load() -> Any:
    header = _Header(Path(locate("include/lockstep.h")).read_text(encoding="utf-8"))
    try:
        path = locate("lib*/liblockstep.so")
    except ImportError:
        path = locate("lib/*/liblockstep.so")
    library = ctypes.CDLL(path)
    for result, name, arguments in header.functions:
        function = header.names[name] = getattr(library, name)
        function.restype, function.argtypes = header.type_of(result), header.types_of(arguments)
    return SimpleNamespace(
        **{
            name[len("lockstep_") :]: value
            for name, value in header.names.items()
            if name.lower().startswith("lockstep_")
        }
    )


# Everything in lockstep.h, without the prefix: c.solve, c.options, c.DEVICE_GPU.
c = _load()
version: str = c.version().decode()


@functools.cache
def offer_nvrtc() -> None:
    """Opens the NVRTC of NVIDIA's wheels, so that the library finds it by its bare name."""
    if os.environ.get("LOCKSTEP_NVRTC"):
        return
    for path in {os.path.basename(path): path for path in reversed(nvrtc_libraries())}.values():
        try:
            ctypes.CDLL(path)
        except OSError:
            continue
