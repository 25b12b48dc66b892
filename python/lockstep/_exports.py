"""The settings of the report and the exports."""

import ctypes
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypedDict

from ._calls import Handle, InputError, Line, call
from ._library import c
from ._tasks import Tasks

if TYPE_CHECKING:
    from ._system import Description


class Exporting(TypedDict, total=False):
    """The keywords of the exports. Each means what the command's option of that name does."""

    unit: str
    hole_diameter: float
    link_width: float
    thickness: float
    scale: float
    ground_length: float


def exporter_of(
    system: "Description",
    tasks: Tasks | None,
    settings: Mapping[str, Any],
    line: Line,
    command: str | None = None,
    job: Any = None,
) -> Handle:
    """A lockstep_exporter, whose warnings go to `line`. `job` has its constraints."""
    for name in settings.keys() - Exporting.__annotations__.keys():
        raise TypeError(f"the exports have no keyword {name!r}")
    chosen = {name.replace("_", "-"): value for name, value in settings.items()}
    chosen |= {"problem": system._handle.name, "command": command}
    if tasks:
        if tasks.unit and chosen.get("unit") not in (None, tasks.unit):
            raise InputError(f"unit is {chosen['unit']}, but the task's header says {tasks.unit}")
        chosen |= {"task-file": tasks.name, "unit": tasks.unit or chosen.get("unit")}
    listener = line.listener()
    exporter = Handle(c.exporter_free, system, listener)
    call(c.exporter_create, exporter.place, system._handle, ctypes.byref(listener))
    if job is not None:
        call(c.exporter_constrain, exporter, job.constraints, job.constraint_count)
    for name, value in chosen.items():
        if value is not None:
            call(c.exporter_set, exporter, name.encode(), os.fsencode(str(value)))
    return exporter
