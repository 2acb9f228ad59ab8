"""Puts the tracer into vLLM's worker, and tells it which request each row of a step belongs to."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .files import StepGate, TraceFile
from .modules import NO_ROW, ModuleTracer, Row, hash_weights


def wrap(owner: object, name: str, before: Callable[..., None] | None, after: Callable[..., None] | None) -> None:
    """`before` gets the function's arguments. `after` gets its result, and then those."""
    real = getattr(owner, name)

    def wrapped(*args: Any, **kwargs: Any) -> Any:
        if before:
            before(*args, **kwargs)
        result = real(*args, **kwargs)
        if after:
            after(result, *args, **kwargs)
        return result

    setattr(owner, name, wrapped)


@dataclass
class Request:
    prompt: list[int]
    blocks: list[int]
    rows: dict[int, int] = field(default_factory=dict)  # By position.


class WorkerTracer:
    def __init__(self, worker: Any, folder: Path, file: TraceFile) -> None:
        self.worker, self.gate, self.file = worker, StepGate(folder), file
        self.requests: dict[str, Request] = {}
        self.scheduled: dict[str, int] = {}
        self.order: list[str] = []
        self.tokens: Any = None
        self.every_row: list[Row] = []
        self.writer_of_slot: dict[tuple[int, int], int] = {}

        model, runner = worker.get_model(), worker.model_runner
        # A model that also reads pictures keeps it under its language model.
        head = next(module for name, module in model.named_modules() if name.endswith("logits_processor"))
        self.tracer = ModuleTracer(model, head, file, hashes=os.environ.get("NEARTIE_TRACE_ONLY") != "steps")
        wrap(worker, "execute_model", lambda scheduled: file.attempt(self.note_schedule, scheduled), None)
        # Prompt logprobs are computed after the step's first logits, but within this call.
        wrap(worker, "sample_tokens", None, lambda *_, **__: file.attempt(self.end_step))
        # The runner puts the requests in an order of its own. vLLM has two runners, and only the newer one returns it.
        if hasattr(runner, "prepare_inputs"):
            wrap(runner, "prepare_inputs", None, lambda batch, *_, **__: file.attempt(self.note_batch, batch))
        else:
            wrap(runner, "_prepare_inputs", None, lambda *_, **__: file.attempt(self.note_batch_of, runner))
        wrap(model, "forward", lambda *_, **inputs: file.attempt(self.begin_step, inputs), None)

    def note_schedule(self, scheduled: Any) -> None:
        for name in scheduled.finished_req_ids:
            self.requests.pop(name, None)
        for new in scheduled.scheduled_new_reqs:
            # A request that is resumed may come as a new one, with the tokens that it had generated.
            tokens = getattr(new, "prefill_token_ids", None) or new.prompt_token_ids
            self.requests[new.req_id] = Request(list(tokens), list(new.block_ids[0]))
        running = scheduled.scheduled_cached_reqs
        for name, blocks in zip(running.req_ids, running.new_block_ids, strict=True):
            if name in getattr(running, "resumed_req_ids", ()):
                self.requests[name] = Request(self.requests[name].prompt, [])
            self.requests[name].blocks += blocks[0] if blocks else []
        self.scheduled = scheduled.num_scheduled_tokens

    def note_batch(self, batch: Any) -> None:
        self.order, self.tokens = list(batch.req_ids), batch.input_ids

    def note_batch_of(self, runner: Any) -> None:
        self.order, self.tokens = list(runner.input_batch.req_ids), runner.input_ids.gpu

    def slot_of(self, request: Request, position: int) -> tuple[int, int]:
        block, offset = divmod(position, self.worker.vllm_config.cache_config.block_size)
        return request.blocks[block] if block < len(request.blocks) else -1, offset

    def parent_of(self, request: Request, position: int) -> int:
        if position == 0 or position - 1 in request.rows:
            return request.rows.get(position - 1, NO_ROW)
        # The prefix came from the cache. Blocks are also copied and reused, so the tokens must bear that row out.
        parent = number = self.writer_of_slot.get(self.slot_of(request, position - 1), NO_ROW)
        tokens = []
        while number != NO_ROW:
            tokens.append(self.every_row[number].token)
            number = self.every_row[number].parent
        return parent if len(tokens) == position and tokens[::-1] == request.prompt[:position] else NO_ROW

    def begin_step(self, inputs: dict[str, Any]) -> None:
        order, self.order = self.order, []
        # Steps that profile the memory have no requests, and those that warm up come before Neartie's first round.
        if not order or (label := self.gate.round()) is None:
            return
        # A model that also reads pictures is given embeddings, so the tokens are taken from the runner.
        padded = inputs["positions"].shape[-1]
        tokens = zip(self.tokens[:padded].tolist(), inputs["positions"].reshape(-1, padded)[0].tolist(), strict=False)
        first = len(self.every_row)
        for name in order:
            request = self.requests[name]
            for left in reversed(range(self.scheduled[name])):
                token, position = next(tokens)
                row = Row(token, position, self.parent_of(request, position), wants_logits=left == 0)
                request.rows[position] = self.writer_of_slot[self.slot_of(request, position)] = len(self.every_row)
                self.every_row.append(row)
        self.tracer.begin_step(self.every_row[first:], padded, label)

    def end_step(self) -> None:
        outputs = self.tracer.end_step() if self.tracer.rows else 0
        # The other ranks wait for the first anyway.
        if outputs > 0 and self.worker.rank == 0:
            self.gate.let_pass(outputs)


def trace_worker(worker: Any) -> None:
    folder, config = Path(os.environ["NEARTIE_TRACE"]), worker.vllm_config
    parallel = config.parallel_config
    ranks = parallel.tensor_parallel_size
    replica = getattr(parallel, "data_parallel_index", parallel.data_parallel_rank)
    file = TraceFile(folder, replica, worker.rank % ranks, ranks)
    if not config.model_config.enforce_eager:
        file.refuse("compiled graphs run no Python. Add --enforce-eager to the command, and measure again")
    elif config.speculative_config is not None or parallel.pipeline_parallel_size > 1:
        file.refuse("the tracer cannot follow speculative decoding or pipeline stages. Measure without them")
    file.attempt(WorkerTracer, worker, folder, file)


def register() -> None:
    """vLLM calls this in each of its processes, before it builds a worker."""
    from vllm.model_executor.model_loader import base_loader
    from vllm.v1.worker.gpu_worker import Worker

    if "NEARTIE_TRACE" not in os.environ or hasattr(Worker, "neartie_traces"):
        return
    Worker.neartie_traces = True
    wrap(base_loader, "process_weights_after_loading", lambda model, *_, **__: hash_weights(model), None)
    wrap(Worker, "load_model", None, lambda _, worker, *__, **___: trace_worker(worker))
