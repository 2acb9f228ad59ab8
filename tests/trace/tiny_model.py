"""Traces a tiny model on one prompt, alone and then in a batch, and prints the margins of both answers."""

import json
import sys
from pathlib import Path

import torch
from neartie_tracer.files import TraceFile
from neartie_tracer.modules import NO_ROW, ModuleTracer, Row

WIDTH = 64


def product(rows, weights, parts=1):
    """Each row is computed by itself, so only `parts` can change its bits."""
    return torch.stack([sum(each.sum(dim=1) for each in (weights * row).chunk(parts, dim=1)) for row in rows])


class SplitSum(torch.nn.Module):
    def __init__(self, planted):
        super().__init__()
        self.planted = planted
        self.weight = torch.nn.Parameter(torch.randn(WIDTH, WIDTH) / 8)

    def forward(self, rows):
        return product(rows, self.weight, 3 if self.planted and len(rows) > 8 else 1)


class Layer(torch.nn.Module):
    def __init__(self, number, norm, fault):
        super().__init__()
        self.planted = fault == "caller" and number == 1
        self.mix = SplitSum(fault == "module" and number == 2)
        self.norm = norm

    def forward(self, rows):
        mixed = rows + self.mix(rows)
        return self.norm(mixed / 3 * 3 if self.planted and len(rows) > 8 else mixed)


class Model(torch.nn.Module):
    def __init__(self, fault):
        super().__init__()
        self.embed = torch.nn.Embedding(WIDTH, WIDTH)
        shared = torch.nn.Hardtanh(-9, 9)
        self.layers = torch.nn.Sequential(*(Layer(number, shared, fault) for number in range(4)))
        self.head = SplitSum(planted=False)

    def forward(self, tokens):
        return self.layers(self.embed(tokens))


def ask(prompts, label):
    rows = []
    for prompt in prompts:
        for position, token in enumerate(prompt):
            parent = tracer.row_count + len(rows) - 1 if position > 0 else NO_ROW
            rows.append(Row(token, position, parent, wants_logits=position == len(prompt) - 1))
    tracer.begin_step(rows, len(rows), label)
    hidden = model(torch.tensor([row.token for row in rows]))
    first, second = model.head(hidden[[row.wants_logits for row in rows]])[-1].log_softmax(0).topk(2).values.tolist()
    tracer.end_step()
    return [first - second]


if __name__ == "__main__":
    torch.manual_seed(1)
    model = Model(sys.argv[1])
    tracer = ModuleTracer(model, model.head, TraceFile(Path()))
    own = [1, 2, 3, 4, 5]
    with torch.inference_mode():
        print(json.dumps([ask([own], 0), ask([[9, 8, 7, 6], [11, 12, 13, 14, 15, 16], own], 1)]))
