"""Sets Neartie's quality figures beside those of llama-perplexity, for the same tokens of the same text.

Usage: check_quality.py NEARTIE TEXT_FILE BASE.gguf OTHER.gguf...
llama-server, llama-perplexity and llama-tokenize must be on PATH. docs/quality.md has the result.
"""

import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

# llama-perplexity scores the tokens that follow the first half of a chunk, and one more.
CHUNK = 1024
FIRST_SCORED = CHUNK // 2 + 1


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return done.stdout or done.stderr


def split_as_perplexity_does(text_file: str, model: str) -> tuple[str, str]:
    """Gives the context and the scored part. The text must be ASCII, so that every token is whole characters."""
    listing = output_of("llama-tokenize", "-m", model, "-f", text_file, "--log-disable")
    pieces = re.findall(r"^ *\d+ -> '(.*?)'\n(?= *\d+ -> '|\Z)", listing, re.MULTILINE | re.DOTALL)
    return "".join(pieces[:FIRST_SCORED]), "".join(pieces[FIRST_SCORED:CHUNK])


def row_of_perplexity(text_file: str, base: str, model: str, logits: Path) -> list[float]:
    flags = ["-f", text_file, "-c", str(CHUNK), "--chunks", "1", "--kl-divergence-base", str(logits)]
    if not logits.exists():
        output_of("llama-perplexity", "-m", base, *flags)
    report = output_of("llama-perplexity", "-m", model, "--kl-divergence", *flags)
    labels = (r"Same top p", r"Mean +KLD", r"Mean ln\(PPL\(Q\)/PPL\(base\)\)")
    same, kl, nll = (float(re.findall(rf"{label} *: *(\S+)", report)[0]) for label in labels)
    return [same / 100, kl, nll]


def main(neartie: str, text_file: str, base: str, *others: str) -> None:
    context, scored = split_as_perplexity_does(text_file, base)
    lines = ['probes = ["quality"]', "starts = 1", "rounds = 1", "widths = [1]", f"prompts = [{json.dumps(context)}]"]
    lines += [f"forced.text = {json.dumps(scored)}", "request = { chat = false, max_tokens = 4 }"]
    models = [base, base, *others]
    for index, model in enumerate(models):
        command = ["llama-server", "-m", str(Path(model).resolve()), "--port", "{port}", "-c", "2048", "-np", "1"]
        lines += ["[[arm]]", f'name = "arm {index}"', f"command = {json.dumps(command)}"]
    with tempfile.TemporaryDirectory() as folder:
        study = Path(folder, "study.toml")
        study.write_text("\n".join(lines))
        findings = json.loads(output_of(neartie, "run", study, "--out", Path(folder, "run.neartie"), "--json"))
        print("model: positions, mass; then top-1 agreement, KL and NLL change, by Neartie and by llama-perplexity")
        for model, comparison in zip(models[1:], findings["comparisons"], strict=True):
            quality = comparison["quality"]
            ours = [quality[key]["value"] for key in ("top1_agreement", "kl", "nll_change")]
            theirs = row_of_perplexity(text_file, base, model, Path(folder, "logits"))
            figures = "; ".join(f"{one:.4g} and {other:.4g}" for one, other in zip(ours, theirs, strict=True))
            print(f"{Path(model).name}: {quality['positions']}, {quality['mass_covered']:.3f}; {figures}")
            print(f"  Neartie's upper bound on the KL: {quality['kl_at_most']['value']:.4g}")


if __name__ == "__main__":
    main(*sys.argv[1:])
