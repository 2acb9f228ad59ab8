#!/usr/bin/env python3
"""Shows a case of this report on your own server, without Neartie.

It sends the recorded requests again, and compares the text and the logprobs of the answers.
Exit status: 1 they differ, 0 no difference seen, 2 a request failed.
"""

import argparse
import itertools
import json
import os
import sys
import threading
import time
import urllib.error
import urllib.parse
import urllib.request
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

CASES: list[dict[str, Any]] = json.loads(r"""[]""")

TEXT_KEYS = {"content", "text", "response", "reasoning", "reasoning_content", "thinking", "arguments", "choice"}
TEXT_KEYS |= {"reasoning_text", "refusal", "name"}
ENDING_KEYS = {"finish_reason", "stop_type", "done_reason", "stop_reason"}
NUMBER_KEYS = {"logprob", "token_logprobs", "top_logprobs", "output_token_logprobs", "output_top_logprobs"}
NUMBER_KEYS |= {"input_token_logprobs", "probabilities", "noul"}
VECTOR_KEYS = ("embedding", "relevance_score", "score", "data")
IGNORED_KEYS = {"generation_settings", "timings", "usage", "bytes", "id", "rank", "legend"}


class Answer(NamedTuple):
    text: str
    numbers: list[str]
    endings: list[str]
    vectors: dict[int, str]
    order: tuple[int, ...] = ()


class Failure(Exception):
    pass


def leaves(value: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    if isinstance(value, dict):
        for key, each in value.items():
            if key not in IGNORED_KEYS:
                yield from leaves(each, (*path, key))
    elif isinstance(value, list):
        for each in value:
            yield from leaves(each, path)
    else:
        yield path, value


def vectors_of(reply: Any, first_input: int) -> Answer:
    """Inputs are named by their place in the recorded list, which this request may have sent in another order."""
    items = (
        reply
        if isinstance(reply, list)
        else reply.get("data") or reply.get("results") or reply.get("embeddings") or [reply]
    )
    vectors = {}
    for place, item in enumerate(items):
        numbers = item if isinstance(item, list) else next((item[key] for key in VECTOR_KEYS if key in item), None)
        if numbers is None or (not isinstance(numbers, float) and not any(leaf for _, leaf in leaves(numbers))):
            raise Failure(f"the reply has no vector in it, or one of zeros: {json.dumps(reply)[:200]}")
        index = first_input + (place if isinstance(item, list) else item.get("index", place))
        vectors[index % len(items) if first_input and len(items) > 1 else index] = repr(numbers)
    # A reranker's scores can tie, and then only their order changes.
    return Answer("", [], [], vectors, () if first_input else tuple(vectors))


def differs(one: Answer, other: Answer) -> bool:
    moved = any(other.vectors.get(index, each) != each for index, each in one.vectors.items())
    return one[:3] != other[:3] or moved or (len(one.order) == len(other.order) and one.order != other.order)


def answer_of(reply: Any) -> Answer:
    found = list(leaves(reply))
    text = "".join(
        str(leaf)
        for path, leaf in found
        if "input" in path or (isinstance(leaf, str) and path and path[-1] in TEXT_KEYS)
    )
    numbers = [repr(leaf) for path, leaf in found if not isinstance(leaf, str) and NUMBER_KEYS & set(path)]
    if not text and not numbers:
        raise Failure(f"the reply has no answer in it: {json.dumps(reply)[:200]}")
    return Answer(text, numbers, [repr(leaf) for path, leaf in found if ENDING_KEYS & set(path)], {})


def body_of(request: dict[str, Any], options: argparse.Namespace) -> bytes:
    if "(left out)" in request["body"] and options.prompt is None:
        raise Failure("the prompts were left out of this report; give one with --prompt")
    text = request["body"].replace("(fresh salt)", uuid.uuid4().hex)
    body = json.loads(text.replace("(left out)", json.dumps(options.prompt or "")[1:-1]))
    if options.model:
        body["model"] = options.model
    return json.dumps(body).encode()


def ask(url: str, request: dict[str, Any], options: argparse.Namespace) -> list[Answer]:
    root = (url if "://" in url else f"http://{url}").rstrip("/").removesuffix("/v1")
    headers = {"Content-Type": "application/json"}
    if key := os.environ.get(options.api_key_env):
        headers["Authorization"] = f"Bearer {key}"
        if request["route"].endswith("/messages"):
            headers |= {"x-api-key": key, "anthropic-version": "2023-06-01"}
    headers |= dict(header.split(": ", 1) for header in options.header)
    local = urllib.parse.urlsplit(root).hostname in ("localhost", "127.0.0.1", "::1")
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({} if local else None))
    sent = urllib.request.Request(f"{root}/{request['route'].lstrip('/')}", body_of(request, options), headers)
    try:
        with opener.open(sent, timeout=600) as response:
            reply = json.load(response)
    except urllib.error.HTTPError as error:
        raise Failure(f"HTTP {error.code}: {error.read(300)!r}") from error
    except (OSError, ValueError) as error:
        raise Failure(f"{root}: {error}") from error
    if "first_input" in request:
        return [vectors_of(reply, request["first_input"])]
    return [answer_of(each) for each in (reply if isinstance(reply, list) else reply.get("choices") or [reply])]


def joined(answers: list[Answer]) -> Answer:
    numbers = [number for answer in answers for number in answer.numbers]
    endings = [ending for answer in answers for ending in answer.endings]
    return Answer("".join(answer.text for answer in answers), numbers, endings, answers[0].vectors, answers[0].order)


def release(requests: list[dict[str, Any]], pace: float, options: argparse.Namespace) -> list[list[Answer]]:
    barrier = threading.Barrier(len(requests))

    def send(request: dict[str, Any]) -> list[Answer]:
        barrier.wait()
        time.sleep(request["delay"] * pace)
        return ask(options.url[0], request, options)

    with ThreadPoolExecutor(len(requests)) as pool:
        return list(pool.map(send, requests))


def replay(case: dict[str, Any], options: argparse.Namespace) -> tuple[Answer, dict[str, list[Answer]]]:
    baseline = None
    pace = 1.0
    # If the baseline has several choices, replies are compared whole. Otherwise each choice is a copy of it.
    whole = False
    seen: dict[str, list[Answer]] = {}
    for _ in range(options.times):
        for planned in case["rounds"]:
            began = time.monotonic()
            replies = release(planned["requests"], pace, options)
            for request, answers in zip(planned["requests"], replies, strict=True):
                if request["role"] == "baseline" and baseline is None:
                    baseline, whole = joined(answers), len(answers) > 1
                    # The gaps between late copies scale with this server's speed.
                    pace = (time.monotonic() - began) / max(case["solo_seconds"], 1e-3)
                elif request["role"] != "other":
                    seen.setdefault(planned["name"], []).extend([joined(answers)] if whole else answers)
    if baseline is None:
        raise Failure("this report has no answers to compare")
    return baseline, seen


def across_servers(case: dict[str, Any], options: argparse.Namespace) -> tuple[Answer, dict[str, list[Answer]]]:
    if len(options.url) != 2:
        raise Failure("this finding is between two servers, or two starts of one; give both URLs")
    first, second = (
        [joined(ask(url, server["request"], options)) for _ in range(options.times + 1)][1:]
        for url, server in zip(options.url, case["servers"], strict=True)
    )
    return first[0], {"first server": first, "second server": second}


def report(baseline: Answer, seen: dict[str, list[Answer]]) -> int:
    for name, answers in seen.items():
        texts = sum(answer.text != baseline.text for answer in answers)
        differing = sum(differs(answer, baseline) for answer in answers)
        print(f"{name!a}: {differing} of {len(answers)} differ from the baseline, {texts} in their text")
    others = [answer for answers in seen.values() for answer in answers if differs(answer, baseline)]
    if not others:
        print(
            "No difference seen"
            + ("." if baseline.numbers or baseline.vectors else ", but only the text could be compared.")
        )
        return 0
    other = max(others, key=lambda answer: answer.text != baseline.text)
    if baseline.vectors:
        print("The vectors differ.")
        return 1
    if other.text == baseline.text:
        pairs = zip(baseline.numbers + baseline.endings, other.numbers + other.endings, strict=False)
        first = next((f": {a} against {b}" for a, b in pairs if a != b), "")
        what = "other logprobs" if other.endings == baseline.endings else "another ending"
        print(f"The answers differ. They have the same text, {baseline.text[:80]!r}, with {what}{first}.")
        return 1
    at = next(at for at in itertools.count() if baseline.text[at : at + 1] != other.text[at : at + 1])
    print(f"The answers differ, from character {at}:")
    for answer in (baseline, other):
        print(f"  {answer.text[max(at - 40, 0) : at + 40]!r}")
    return 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", nargs="+", help="a fresh server, such as http://127.0.0.1:8080")
    parser.add_argument("--cause", choices=[case["cause"] for case in CASES], help="the case (default: the first)")
    parser.add_argument("--times", type=int, choices=range(1, 1001), metavar="N", help="how often to send it")
    parser.add_argument("--model", help="the model to ask for, if not the recorded one")
    parser.add_argument("--prompt", help="the prompt, if the report left it out")
    parser.add_argument("--api-key-env", default="API_KEY", metavar="NAME", help="the variable that holds the key")
    parser.add_argument("--header", action="append", default=[], help="also send this, as in 'api-key: KEY'")
    options = parser.parse_args()
    try:
        if not CASES:
            raise Failure("this report has no answers to compare")
        case = next(case for case in CASES if options.cause in (None, case["cause"]))
        options.times = options.times or case["times"]
        for server in case["servers"]:
            print(f"Recorded server: {server['command']!r}")
        return report(*(across_servers if len(case["servers"]) == 2 else replay)(case, options))
    except Failure as failure:
        print(f"Not reproduced: {str(failure)!r}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
