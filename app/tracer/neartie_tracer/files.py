"""The files through which the tracer and Neartie speak. See docs/trace.md."""

import itertools
import json
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TextIO

import torch

LARGEST_TRACE = 500 << 20
LONGEST_HOLD_SECONDS = 10


def new_trace_in(folder: Path) -> TextIO:
    """Each worker gets a file of its own."""
    names = (f"trace-{number}" if number else "trace" for number in itertools.count())
    while True:
        try:
            return (folder / next(names)).open("x", buffering=1)
        except FileExistsError:
            pass


class TraceFile:
    """A JSON object a line. Each is written at once, so that Neartie can read while the server runs."""

    def __init__(self, folder: Path, replica: int = 0, rank: int = 0, ranks: int = 1) -> None:
        self.file = new_trace_in(folder)
        self.gave_up = False
        tracer = f"PyTorch {torch.__version__}"
        self.add({"trace": 1, "tracer": tracer, "replica": replica, "rank": rank, "ranks": ranks})

    def add(self, record: dict[str, object]) -> None:
        if self.gave_up:
            return
        self.file.write(json.dumps(record, separators=(",", ":")) + "\n")
        if "refused" not in record and self.file.tell() > LARGEST_TRACE:
            self.refuse("the trace grew past 500 MiB. Trace a shorter prompt or a narrower round")

    def refuse(self, reason: str) -> None:
        """Ends the trace. The reason completes the sentence "Cannot trace, because ..."."""
        self.add({"refused": reason})
        self.gave_up = True

    def attempt(self, work: Callable[..., object], *arguments: object) -> None:
        """Whatever goes wrong in the tracer must not reach the server. Its details go to the server's log."""
        try:
            if not self.gave_up:
                work(*arguments)
        except Exception:
            traceback.print_exc()
            self.refuse(
                "the tracer does not fit this model or this version of the server. "
                "Please report that to Neartie, with the model's name and the server's version"
            )


class StepGate:
    """Holds the server still while Neartie sends it a request, so that the request joins at a chosen step."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.label: int | None = None
        self.outputs = 0

    def numbers_in(self, name: str) -> list[int]:
        path = self.folder / name
        return [int(word) for word in path.read_text().split()] if path.exists() else []

    def round(self) -> int | None:
        """The label of the round that is being sent, or None before the first."""
        label = next(iter(self.numbers_in("trace-round")), None)
        if label != self.label:
            self.label, self.outputs = label, 0
        return label

    def let_pass(self, outputs: int) -> None:
        """Counts the tokens that a step has chosen, and waits if Neartie has ordered a hold at that count."""
        self.outputs += outputs
        answered, since = None, time.monotonic()
        while time.monotonic() < since + LONGEST_HOLD_SECONDS:
            order, hold_at = self.numbers_in("trace-hold") or (0, self.outputs + 1)
            if self.outputs < hold_at:
                return
            if order != answered:
                (self.folder / "trace-held").write_text(f"{order}\n")
                answered, since = order, time.monotonic()
            time.sleep(0.001)
