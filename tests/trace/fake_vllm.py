"""Drives the plugin as the workers of vLLM 0.36 would, going by its source, and prints the margins of two answers.

There are two data-parallel replicas of two tensor-parallel ranks. Only the second replica is asked, and only its second
rank has a module that depends on the batch. The model also reads pictures, so it is given embeddings and not tokens.
"""

import json
import os
from pathlib import Path
from types import SimpleNamespace

import torch
from neartie_tracer.vllm_plugin import trace_worker
from tiny_model import Model

BLOCK = 16
PROMPT = [1, 2, 3, 4, 5]


class PictureModel(torch.nn.Module):
    def __init__(self, fault):
        super().__init__()
        torch.manual_seed(1)
        self.language_model = Model(fault)
        self.language_model.logits_processor = self.language_model._modules.pop("head")

    def forward(self, input_ids, positions, inputs_embeds):
        return self.language_model.layers(inputs_embeds)


class Worker:
    def __init__(self, replica, rank):
        self.rank = rank
        self.model = PictureModel("module" if rank == 1 else "none")
        self.model_runner = SimpleNamespace(prepare_inputs=lambda batch: batch)
        parallel = SimpleNamespace(
            tensor_parallel_size=2, pipeline_parallel_size=1, data_parallel_rank=0, data_parallel_index=replica
        )
        self.vllm_config = SimpleNamespace(
            parallel_config=parallel,
            model_config=SimpleNamespace(enforce_eager=True),
            speculative_config=None,
            cache_config=SimpleNamespace(block_size=BLOCK),
        )
        trace_worker(self)

    def get_model(self):
        return self.model

    def execute_model(self, scheduled):
        new = scheduled.scheduled_new_reqs
        tokens = torch.tensor([token for each in new for token in each.prefill_token_ids])
        self.model_runner.prepare_inputs(SimpleNamespace(req_ids=[each.req_id for each in new], input_ids=tokens))
        positions = torch.cat([torch.arange(len(each.prefill_token_ids)) for each in new])
        self.last_rows = torch.tensor([len(each.prefill_token_ids) for each in new]).cumsum(0) - 1
        embedded = self.model.language_model.embed.weight[tokens]
        self.hidden = self.model(input_ids=None, positions=positions, inputs_embeds=embedded)

    def sample_tokens(self):
        """Gives the margins of the last request's last three rows, of which only the last chooses a token."""
        head = self.model.language_model.logits_processor
        head(self.hidden[self.last_rows])
        best = head(self.hidden[-3:]).log_softmax(-1).topk(2).values
        return (best[:, 0] - best[:, 1]).tolist()


def ask(workers, prompts, label):
    Path("trace-round").write_text(str(label))
    # Each is a resumed request, whose prompt is only the beginning of what it must read.
    new = [
        SimpleNamespace(
            req_id=f"{label}-{number}", prompt_token_ids=prompt[:2], prefill_token_ids=prompt, block_ids=([number],)
        )
        for number, prompt in enumerate(prompts)
    ]
    scheduled = SimpleNamespace(
        finished_req_ids=[],
        scheduled_new_reqs=new,
        scheduled_cached_reqs=SimpleNamespace(req_ids=[], new_block_ids=[]),
        num_scheduled_tokens={each.req_id: len(each.prefill_token_ids) for each in new},
    )
    for worker in workers:
        worker.execute_model(scheduled)
    sampled = [worker.sample_tokens() for worker in workers]
    return sampled[0]


os.environ["NEARTIE_TRACE"] = "."
workers = [Worker(replica, rank) for replica in (0, 1) for rank in (0, 1)]
with torch.inference_mode():
    print(json.dumps([ask(workers[2:], [PROMPT], 0), ask(workers[2:], [[9, 8, 7, 6, 5, 4], PROMPT], 1)]))
