#!/usr/bin/env python3
"""Usage: python3 reproduce.py URL. Exit status: 1 the answers differ, 0 no difference seen, 2 a request failed."""

import json
import os
import sys
import time
import urllib.request
import uuid
from concurrent.futures import ThreadPoolExecutor
from typing import Any

# The requests of a round are sent together. Each is [body, role, delay as a share of the baseline's time].
CASE = json.loads(r"""{}""")
COMPARED = "choices message content reasoning_content text response tool_calls function arguments finish_reason "
COMPARED += "completion_probabilities logprobs top_logprobs token_logprobs token logprob"


def ask(body: int, delay: float) -> Any:
    time.sleep(delay)
    data = json.dumps(CASE["bodies"][body]).replace("(fresh salt)", uuid.uuid4().hex).encode()
    key = {"Authorization": "Bearer " + os.environ["API_KEY"]} if "API_KEY" in os.environ else {}
    url = sys.argv[1].rstrip("/").removesuffix("/v1") + CASE["route"]
    with urllib.request.urlopen(
        urllib.request.Request(url, data, {"Content-Type": "application/json", **key})
    ) as reply:
        answer = json.load(reply, object_pairs_hook=lambda pairs: {k: v for k, v in pairs if k in COMPARED.split()})
    if not answer:
        raise ValueError("the reply has no answer in it")
    return answer


try:
    baseline, seconds, differs = None, 0.0, []
    for requests in CASE["rounds"] * CASE["times"]:
        began = time.monotonic()
        with ThreadPoolExecutor(len(requests)) as pool:
            pending = [(role, pool.submit(ask, body, share * seconds)) for body, role, share in requests]
        for role, answer in [(role, each.result()) for role, each in pending]:
            if role == "baseline" and baseline is None:
                baseline, seconds = answer, time.monotonic() - began
            elif role != "other" and baseline is not None:
                differs.append(answer != baseline)
except Exception as failure:
    print(f"Not reproduced: {failure!r}. {__doc__}", file=sys.stderr)
    sys.exit(2)
print(f"{sum(differs)} of {len(differs)} answers differ from the baseline, in their text or their logprobs.")
sys.exit(1 if any(differs) else 0)
