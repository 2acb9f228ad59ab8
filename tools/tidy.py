"""Run clang-tidy on a unity build, in which the heavy library headers are parsed once a folder and not once a file."""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDERS = ("app", "core", "tests", "ui")


def is_ours(path: Path) -> bool:
    return any(path.resolve().is_relative_to(ROOT / folder) for folder in FOLDERS)


def our_sources(unit: Path) -> list[Path]:
    """The project's files that a unit is made of: none for a generated one."""
    if is_ours(unit):
        return [unit]
    if unit.parent.name != "Unity":
        return []
    included = map(Path, re.findall(r'^#include "(.*)"$', unit.read_text(), re.MULTILINE))
    return [path for path in included if is_ours(path)]


def without_precompiled_header(entry: dict[str, str]) -> dict[str, str]:
    """clang-tidy cannot read GCC's, and without it a missing #include shows."""
    return entry | {"command": re.sub(r" -include \S*cmake_pch\.hxx", "", entry["command"])}


def tidy(build: Path, unit: Path) -> bool:
    # To clang-tidy the sources of a unity unit are headers, so the filter must let them through.
    root = re.sub(r"[][\\.^$*+?(){}|]", r"\\\g<0>", str(ROOT))
    command = [
        "clang-tidy-22",
        "--quiet",
        f"-p={build}",
        f"--config-file={ROOT / '.clang-tidy'}",
        f"--header-filter=^{root}/({'|'.join(FOLDERS)})/",
        # Warnings are the compiler's business, and its flags are GCC's.
        "--extra-arg=-Wno-everything",
        str(unit),
    ]
    start = time.monotonic()
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    findings = result.stdout + result.stderr if result.returncode != 0 else ""
    print(f"{findings}{time.monotonic() - start:4.0f} s  {os.path.relpath(unit, ROOT)}", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a configured build folder")
    parser.add_argument("name", nargs="?", default="", help="only units with a source whose path holds this")
    arguments = parser.parse_args()

    sizes = {}
    entries = json.loads((arguments.build / "compile_commands.json").read_text())
    commands = arguments.build / "tidy"
    commands.mkdir(exist_ok=True)
    (commands / "compile_commands.json").write_text(json.dumps(list(map(without_precompiled_header, entries))))
    for entry in entries:
        unit = Path(entry["file"])
        sources = our_sources(unit)
        if any(arguments.name in os.path.relpath(path, ROOT) for path in sources):
            sizes[unit] = sum(path.stat().st_size for path in sources)
    if not sizes:
        sys.exit(f"No source that is built has '{arguments.name}' in its path. Give a folder, such as core/server.")

    # The largest first, so that no core waits for a long one at the end.
    units = sorted(sizes, key=sizes.__getitem__, reverse=True)
    jobs = int(os.environ.get("NEARTIE_JOBS") or len(os.sched_getaffinity(0)))
    with ThreadPoolExecutor(jobs) as pool:
        passed = list(pool.map(lambda unit: tidy(commands, unit), units))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
