"""A Dask frame of rooms gives lazy frames. Imported only when one is given."""

from __future__ import annotations

import itertools
import operator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import dask
import dask.dataframe as dd
from dask.delayed import delayed

from ._frames import PandasFrame

if TYPE_CHECKING:
    from ._call import Call


def run_lazily(call: Call, frame: Any) -> tuple[Any, Any]:
    """A task for each partition, and one more that joins their counts into the summary."""
    # Dask already runs one task on each core.
    call = replace(call, options=replace(call.options, threads=call.options.threads or 1))
    frame = _with_its_objects(frame)
    no_rooms = PandasFrame(frame._meta)
    # This also refuses a bad option at once, and not on a worker.
    no_rows, _ = call.rows(no_rooms)

    parts = frame.to_delayed()
    # A room without an id is named by its position in the whole frame.
    befores = itertools.accumulate((delayed(len)(part) for part in parts), delayed(operator.add), initial=0)
    run = delayed(_Task(call).rows, nout=2)
    done = [run(part, before) for part, before in zip(parts, befores, strict=False)]
    with dask.config.set({"dataframe.convert-string": False}):
        divisions = frame.divisions if call.table == "results" else None
        rows = dd.from_delayed([rows for rows, _ in done], meta=no_rows, divisions=divisions, verify_meta=False)
        if not call.has_summary:
            return rows, None
        summary = delayed(_Task(call).summary)(frame._meta, [tally for _, tally in done])
        return rows, dd.from_delayed([summary], meta=call.summary(no_rooms, []).iloc[:0], verify_meta=False)


class _Task:
    """Holds the call, which Dask would take apart if it were an argument."""

    def __init__(self, call: Call) -> None:
        self._call = call

    def rows(self, part: Any, before: int) -> tuple[Any, str]:
        return self._call.rows(PandasFrame(part), before)

    def summary(self, no_rooms: Any, tallies: list[str]) -> Any:
        return self._call.summary(PandasFrame(no_rooms), tallies)


def _with_its_objects(frame: Any) -> Any:
    """By default Dask turns objects into their printed text, in which NumPy leaves out most of a large grid.

    That step is part of the frame's plan and has not happened yet, so it is taken out.
    """
    plan = frame.expr
    while steps := [step for step in plan.walk() if _without_conversion(step) is not step]:
        plan = plan.substitute(steps[0], _without_conversion(steps[0]))
    return type(frame)(plan)


def _without_conversion(step: Any) -> Any:
    if type(step).__name__ == "ArrowStringConversion":
        return step.frame
    if "pyarrow_strings_enabled" in step._parameters and step.operand("pyarrow_strings_enabled"):
        return step.substitute_parameters({"pyarrow_strings_enabled": False})
    return step
