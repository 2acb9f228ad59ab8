"""What a user would write without Neartie: threads, a barrier, urllib and json."""

import json
import sys
import threading
import time
import urllib.request
from pathlib import Path


def release(url, requests):
    barrier = threading.Barrier(len(requests))
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def send(request):
        sent = urllib.request.Request(url + request["route"], request["body"].encode())
        sent.add_header("Content-Type", "application/json")
        barrier.wait()
        if request["delay"] > 0:
            time.sleep(request["delay"])
        opener.open(sent).read()

    threads = [threading.Thread(target=send, args=(request,)) for request in requests]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def count_states(path):
    states = set()
    with Path(path).open() as replies:
        for line in replies:
            entries = json.loads(line)["completion_probabilities"]
            states.add(hash(tuple((entry["id"], entry["logprob"]) for entry in entries)))
    return len(states)


began = time.monotonic()
if sys.argv[1] == "read":
    count_states(sys.argv[2])
else:
    with Path(sys.argv[3]).open() as plan:
        for planned in json.load(plan):
            release(sys.argv[2], planned)
print(time.monotonic() - began)
