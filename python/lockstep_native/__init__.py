"""Where Lockstep's program, library and header lie. A wheel installs them in this folder.

This is apart from `lockstep` so that the command starts without importing NumPy.
"""

import glob
import os
import signal
import sys


def locate(pattern: str) -> str:
    """The path of an installed file. LOCKSTEP_PREFIX names another installation to use."""
    chosen = os.environ.get("LOCKSTEP_PREFIX")
    prefixes = [chosen] if chosen else list(__path__)
    for prefix in prefixes:
        for path in sorted(glob.glob(os.path.join(glob.escape(prefix), pattern))):
            return path
    raise ImportError(
        f"there is no {pattern} in {' or '.join(prefixes)}; install Lockstep with pip, or set "
        "LOCKSTEP_PREFIX to the prefix of a `cmake --install`"
    )


def nvrtc_libraries() -> list[str]:
    """The copies of NVRTC that NVIDIA's wheels have installed, in the order of `sys.path`."""
    return [
        path
        for folder in sys.path
        for path in sorted(glob.glob(f"{glob.escape(folder or '.')}/nvidia/*/lib/libnvrtc.so.??"))
    ]


def run_program() -> None:
    """Replaces this process by the `lockstep` program."""
    program = locate("bin/lockstep")
    folders = [os.environ.get("LOCKSTEP_NVRTC_PATH"), *map(os.path.dirname, nvrtc_libraries())]
    # Python ignores these two, and the program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    environment = {**os.environ, "LOCKSTEP_NVRTC_PATH": ":".join(filter(None, folders))}
    os.execve(program, [program, *sys.argv[1:]], environment)
