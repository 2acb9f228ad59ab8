"""Check the findings of every stored recording against the published schema. Usage: check_schema.py NEARTIE ROOT"""

import json
import subprocess
import sys
from pathlib import Path

import jsonschema


def forbid_other_keys(node):
    """The published schema allows keys that it does not name. Here they are a fault: each must be documented."""
    if isinstance(node, dict):
        for child in node.values():
            forbid_other_keys(child)
        if "properties" in node:
            node["additionalProperties"] = False


neartie, root = sys.argv[1], Path(sys.argv[2])
schema = json.loads((root / "docs/findings.schema.json").read_text())
jsonschema.Draft202012Validator.check_schema(schema)
forbid_other_keys(schema)

recordings = sorted((root / "tests/fixtures").glob("format-*/*.neartie"))
assert recordings, "there are no recordings to check"
for recording in recordings:
    print(recording.name)
    shown = subprocess.run([neartie, "show", recording, "--json"], capture_output=True, check=False)
    jsonschema.validate(json.loads(shown.stdout), schema)
