"""Hashes what goes into and comes out of each module of a PyTorch model, row by row. See docs/trace.md."""

import functools
import json
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from .files import TraceFile

NO_ROW = -1
LAYER_NUMBER = re.compile(r"(?<=\.)\d+(?=\.|$)")


@dataclass
class Row:
    """One token of one request. Rows are numbered from 0 through the whole trace."""

    token: int
    position: int
    parent: int
    wants_logits: bool


def bytes_by_row(tensor: torch.Tensor) -> Any:
    return tensor.detach().reshape(len(tensor), -1).contiguous().view(torch.uint8).cpu().numpy()


@functools.cache
def signs_of_sketch(width: int) -> Any:
    """Adds each value of a row to one of eight sums, with a sign that its place fixes."""
    place = np.arange(width, dtype=np.uint32)
    signs = np.zeros((width, 8))
    signs[place, place % 8] = 1.0 - 2.0 * ((place * place * np.uint32(2654435761)) >> 31)
    return signs


def sketches_of(tensors: list[torch.Tensor]) -> list[str]:
    values = [tensor.detach().reshape(len(tensor), -1).cpu().double().numpy() for tensor in tensors]
    # Unlike a matrix product, this sums in the same order whatever the number of rows.
    sums = sum(np.einsum("rw,ws->rs", each, signs_of_sketch(each.shape[1])) for each in values)
    return [row.tobytes().hex() for row in np.asarray(sums, dtype=">f4")]


def tensors_in(value: object) -> Iterator[torch.Tensor]:
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, tuple | list):
        for each in value:
            yield from tensors_in(each)


def hash_weights(model: torch.nn.Module) -> None:
    """Notes each module's own weights, unless that was done before. A server may pack them out of reach."""
    for module in model.modules():
        weights = [each.reshape(1, -1) for each in module.parameters(recurse=False) if each.numel() > 0]
        if weights and not hasattr(module, "neartie_weights"):
            module.neartie_weights = "".join(f"{zlib.crc32(bytes_by_row(each)):08x}" for each in weights)


@dataclass
class Node:
    """What one module took or gave in a step. Its hashes and sketches are by the place of the row."""

    description: dict[str, object]
    hashes: dict[int, str] = field(default_factory=dict)
    sketches: dict[int, str] = field(default_factory=dict)


class ModuleTracer:
    """Traces from `begin_step` to `end_step`. The module `head` gives the logits of some of the rows."""

    def __init__(self, model: torch.nn.Module, head: torch.nn.Module, file: TraceFile, hashes: bool = True) -> None:
        """Without `hashes`, it notes only which rows share each step, and leaves the model alone."""
        self.file = file
        self.head = head
        self.row_count = 0
        self.graphs: dict[str, int] = {}
        self.callers: list[tuple[str, torch.nn.Module]] = []
        # Of the step that is running.
        self.rows: list[Row] = []
        self.padded = 0
        self.round = -1
        self.nodes: dict[str, Node] = {}
        self.calls: dict[str, int] = {}
        self.hidden: torch.Tensor | None = None
        self.places_of_head: list[int] = []
        self.tops: dict[int, list[float]] = {}
        self.head_has_run = False

        if hashes:
            hash_weights(model)
            for name, module in model.named_modules():
                module.forward = functools.partial(self.forward, name or "(whole model)", module, module.forward)

    def begin_step(self, rows: list[Row], padded: int, label: int) -> None:
        """`padded` is the number of rows that the tensors will have."""
        self.rows, self.padded, self.round = rows, padded, label
        self.nodes, self.calls, self.tops = {}, {}, {}
        self.hidden, self.head_has_run = None, False

    def forward(self, name: str, module: torch.nn.Module, real: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if not self.rows:
            return real(*args, **kwargs)
        inputs = (args, tuple(kwargs.values()))
        if module is self.head:
            self.file.attempt(self.find_rows_of_head, inputs)
        if self.callers:
            caller_name, caller = self.callers[-1]
            # Layers share some modules, and such a module has the name that the first gave it.
            if layer := LAYER_NUMBER.search(caller_name):
                name = LAYER_NUMBER.sub(layer[0], name, count=1)
            # If a module's input is the first to differ, the code of its caller is to blame.
            self.file.attempt(self.add_node, f"input of {name}", caller, inputs, False)
        self.callers.append((name, module))
        try:
            output = real(*args, **kwargs)
            self.file.attempt(self.add_node, name, module, output, True)
        finally:
            self.callers.pop()
        if module is self.head:
            self.file.attempt(self.note_logits, output)
        elif not self.callers and not self.head_has_run:
            self.hidden = next(tensors_in(output), None)
        return output

    def find_rows_of_head(self, inputs: object) -> None:
        """The head first gets the rows that choose a token. For prompt logprobs it runs again, on all rows."""
        self.calls = {}
        if not self.head_has_run:
            self.head_has_run = True
            self.places_of_head = [place for place, row in enumerate(self.rows) if row.wants_logits]
            return
        given, hidden = next(tensors_in(inputs)), self.hidden
        self.places_of_head = []
        if hidden is not None:
            first = (given.data_ptr() - hidden.data_ptr()) // (hidden.stride(0) * hidden.element_size())
            if 0 <= first <= len(self.rows) - len(given):
                self.places_of_head = list(range(first, first + len(given)))

    def add_node(self, name: str, module: torch.nn.Module, value: object, is_output: bool) -> None:
        outputs_only = any(caller is self.head for _, caller in self.callers)
        places = self.places_of_head if outputs_only else list(range(len(self.rows)))
        length = len(places) if outputs_only else self.padded
        tensors = [each for each in tensors_in(value) if each.is_floating_point() and each.dim() > 1]
        tensors = [each[: len(places)] for each in tensors if len(each) == length]
        if not tensors or not places:
            return
        layer = LAYER_NUMBER.search(name)
        weights = getattr(module, "neartie_weights", None) if is_output else None
        self.calls[name] = self.calls.get(name, -1) + 1
        key = f"{name} {self.calls[name]}"
        description: dict[str, object] = {
            "key": key,
            "op": type(module).__name__,
            "tensor": name,
            "layer": int(layer[0]) if layer else -1,
            "backend": tensors[0].device.type,
            "hashed": True,
            "sketched": is_output,
            "outputs_only": outputs_only,
            "inputs": str(tensors[0].dtype),
            "weights": {"name": name, "hash": weights} if weights else None,
        }
        node = self.nodes.setdefault(key, Node(description))
        for place, *parts in zip(places, *map(bytes_by_row, tensors), strict=True):
            node.hashes.setdefault(place, f"{zlib.crc32(b''.join(parts)):08x}")
        if is_output:
            for place, sketch in zip(places, sketches_of(tensors), strict=True):
                node.sketches.setdefault(place, sketch)

    def note_logits(self, logits: torch.Tensor | None) -> None:
        """With tensor parallelism, only the first rank may get them."""
        if logits is None or not self.places_of_head:
            return
        # These are the very logprobs that a reply will show, so their margins tie the reply to its rows.
        values, tokens = (each.tolist() for each in logits.log_softmax(dim=-1, dtype=torch.float32).topk(2))
        for place, (best, _), (first, second) in zip(self.places_of_head, tokens, values, strict=True):
            self.tops.setdefault(place, [best, first - second])

    def end_step(self) -> int:
        """Gives the number of rows that chose a token."""
        rows, self.rows = self.rows, []
        nodes = list(self.nodes.values())
        descriptions = [node.description for node in nodes]
        identity = json.dumps(descriptions)
        if nodes and identity not in self.graphs:
            self.graphs[identity] = len(self.graphs)
            self.file.add({"graph": self.graphs[identity], "nodes": descriptions})
        listed = [[row.token, row.position, row.parent, self.tops.get(place)] for place, row in enumerate(rows)]
        self.file.add({"step": self.graphs.get(identity, 0), "round": self.round, "rows": listed})
        for place in range(len(rows) if nodes else 0):
            hashes = "".join(node.hashes.get(place, "--------") for node in nodes)
            sketches = "".join(node.sketches.get(place, "") for node in nodes)
            self.file.add({"row": self.row_count + place, "hashes": hashes, "sketches": sketches})
        self.row_count += len(rows)
        return sum(row.wants_logits for row in rows)
