"""The build backend: scikit-build-core's, whose wheels auditwheel then makes manylinux."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from scikit_build_core import build
from scikit_build_core.build import *  # noqa: F403 (the hooks that need no change)

# The plug-in for MPI must use the library of the machine's own launcher.
LEFT_OUT = "libmpi*"


def build_wheel(
    wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None
) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        plain = Path(scratch, build.build_wheel(scratch, config_settings, metadata_directory))
        repair = [sys.executable, "-m", "auditwheel", "repair", "--exclude", LEFT_OUT]
        if subprocess.run([*repair, "--wheel-dir", Path(scratch, "repaired"), plain]).returncode:
            print("warning: this wheel is not manylinux, and needs this system's libraries")
        wheel = next(Path(scratch).glob("repaired/*.whl"), plain)
        shutil.copy(wheel, wheel_directory)
        return wheel.name
