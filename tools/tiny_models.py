"""Writes a four-layer GGUF of about 1 MB with random weights, for one family of model graphs.

The vocabulary is " w0" to " w999" and single bytes, and the answers are nonsense.
"""

import argparse
from dataclasses import dataclass

import gguf
import numpy as np

LAYERS, WIDTH, FEED_FORWARD, HEADS, HEAD = 4, 64, 128, 2, 32
EXPERTS, EXPERT_WIDTH, PER_LAYER_INPUT = 8, 32, 16
SPECIAL = ["<unk>", "<s>", "</s>"] + [f"<0x{byte:02X}>" for byte in range(256)]
WORDS = [f"▁w{number}" for number in range(1000)]
VOCABULARY = len(SPECIAL) + len(WORDS)

Shapes = dict[str, tuple[int, ...]]
Setting = int | float | list[int] | list[bool]


@dataclass
class Family:
    architecture: str
    settings: dict[str, Setting]
    layers: list[Shapes]  # The layers take turns among these.
    outside_layers: Shapes


SETTINGS: dict[str, Setting] = {
    "context_length": 4096,
    "embedding_length": WIDTH,
    "block_count": LAYERS,
    "feed_forward_length": FEED_FORWARD,
    "attention.head_count": HEADS,
    "attention.head_count_kv": 1,
    "attention.layer_norm_rms_epsilon": 1e-5,
    "attention.key_length": HEAD,
    "attention.value_length": HEAD,
    "rope.freq_base": 10000.0,
}
GEMMA_4: dict[str, Setting] = {
    "attention.sliding_window": 16,
    "attention.sliding_window_pattern": [True, False, True, False],
    "attention.key_length_swa": HEAD,
    "attention.value_length_swa": HEAD,
    "attention.shared_kv_layers": 0,
    "final_logit_softcapping": 30.0,
}

OUTPUT: Shapes = {"output_norm": (WIDTH,)}
ATTENTION: Shapes = {
    "attn_norm": (WIDTH,),
    "attn_q": (HEADS * HEAD, WIDTH),
    "attn_k": (HEAD, WIDTH),
    "attn_v": (HEAD, WIDTH),
    "attn_output": (WIDTH, HEADS * HEAD),
}
NORMED_ATTENTION: Shapes = ATTENTION | {"attn_q_norm": (HEAD,), "attn_k_norm": (HEAD,)}
GATED: Shapes = {"ffn_gate": (FEED_FORWARD, WIDTH), "ffn_up": (FEED_FORWARD, WIDTH), "ffn_down": (WIDTH, FEED_FORWARD)}
DENSE: Shapes = {"ffn_norm": (WIDTH,)} | GATED
ROUTED: Shapes = {
    "ffn_norm": (WIDTH,),
    "ffn_gate_inp": (EXPERTS, WIDTH),
    "ffn_gate_exps": (EXPERTS, EXPERT_WIDTH, WIDTH),
    "ffn_up_exps": (EXPERTS, EXPERT_WIDTH, WIDTH),
    "ffn_down_exps": (EXPERTS, WIDTH, EXPERT_WIDTH),
}
GEMMA: Shapes = NORMED_ATTENTION | DENSE | {"post_attention_norm": (WIDTH,), "post_ffw_norm": (WIDTH,)}
DELTA_NET: Shapes = {
    "attn_norm": (WIDTH,),
    "attn_qkv": (3 * WIDTH, WIDTH),
    "attn_gate": (WIDTH, WIDTH),
    "ssm_conv1d": (3 * WIDTH, 4),
    "ssm_dt.bias": (HEADS,),
    "ssm_a": (HEADS,),
    "ssm_beta": (HEADS, WIDTH),
    "ssm_alpha": (HEADS, WIDTH),
    "ssm_norm": (HEAD,),
    "ssm_out": (WIDTH, WIDTH),
}
SHORT_CONVOLUTION: Shapes = {
    "attn_norm": (WIDTH,),
    "shortconv.conv": (WIDTH, 3),
    "shortconv.in_proj": (3 * WIDTH, WIDTH),
    "shortconv.out_proj": (WIDTH, WIDTH),
}
QWEN_3_5: Shapes = {"post_attention_norm": (WIDTH,)} | GATED

# The K-quants have blocks of 256.
WIDE: Shapes = {name: (256,) * len(shape) for name, shape in (ATTENTION | DENSE).items()}

FAMILIES = {
    "wide": Family(
        "llama",
        {"embedding_length": 256, "feed_forward_length": 256, "attention.head_count": 8, "attention.head_count_kv": 8},
        [WIDE],
        {"token_embd": (VOCABULARY, 256), "output_norm": (256,)},
    ),
    "dense": Family("llama", {}, [ATTENTION | DENSE], OUTPUT),
    "experts": Family(
        "qwen3moe",
        {"expert_count": EXPERTS, "expert_used_count": 2, "expert_feed_forward_length": EXPERT_WIDTH},
        [NORMED_ATTENTION | ROUTED],
        OUTPUT,
    ),
    "window": Family(
        "gemma3", {"attention.sliding_window": 16, "attention.sliding_window_pattern": 3}, [GEMMA], OUTPUT
    ),
    "window-then-full": Family(
        "gemma4", GEMMA_4 | {"embedding_length_per_layer_input": 0}, [GEMMA], OUTPUT | {"rope_freqs": (HEAD // 2,)}
    ),
    "per-layer-inputs": Family(
        "gemma4",
        GEMMA_4 | {"embedding_length_per_layer_input": PER_LAYER_INPUT},
        [GEMMA | {"inp_gate": (PER_LAYER_INPUT, WIDTH), "proj": (WIDTH, PER_LAYER_INPUT), "post_norm": (WIDTH,)}],
        OUTPUT
        | {
            "rope_freqs": (HEAD // 2,),
            "per_layer_token_embd": (VOCABULARY, LAYERS * PER_LAYER_INPUT),
            "per_layer_model_proj": (LAYERS * PER_LAYER_INPUT, WIDTH),
            "per_layer_proj_norm": (PER_LAYER_INPUT,),
        },
    ),
    "hybrid-delta": Family(
        "qwen35",
        {
            "ssm.conv_kernel": 4,
            "ssm.inner_size": WIDTH,
            "ssm.state_size": HEAD,
            "ssm.time_step_rank": HEADS,
            "ssm.group_count": HEADS,
            "full_attention_interval": 2,
            "rope.dimension_count": HEAD,
            "rope.dimension_sections": [6, 5, 5, 0],
        },
        [DELTA_NET | QWEN_3_5, NORMED_ATTENTION | {"attn_q": (2 * HEADS * HEAD, WIDTH)} | QWEN_3_5],
        OUTPUT,
    ),
    "hybrid-conv": Family(
        "lfm2",
        {"attention.head_count_kv": [0, 1, 0, 1], "shortconv.l_cache": 3},
        [SHORT_CONVOLUTION | DENSE, NORMED_ATTENTION | DENSE],
        {"token_embd_norm": (WIDTH,)},
    ),
}


def tensors_of(family: Family) -> Shapes:
    shapes: Shapes = {"token_embd": (VOCABULARY, WIDTH)} | family.outside_layers
    for layer in range(LAYERS):
        shapes |= {f"blk.{layer}.{name}": shape for name, shape in family.layers[layer % len(family.layers)].items()}
    return {name if name.endswith((".bias", "ssm_a")) else f"{name}.weight": shape for name, shape in shapes.items()}


def write(family: Family, path: str, nudged: str | None) -> None:
    writer = gguf.GGUFWriter(path, family.architecture)
    for key, value in (SETTINGS | family.settings).items():
        name = f"{family.architecture}.{key}"
        if isinstance(value, list):
            writer.add_array(name, value)
        elif isinstance(value, float):
            writer.add_float32(name, value)
        else:
            writer.add_uint32(name, value)
    writer.add_tokenizer_model("llama")
    writer.add_token_list(SPECIAL + WORDS)
    writer.add_token_scores([0.0] * VOCABULARY)
    kind = gguf.TokenType
    writer.add_token_types([kind.UNKNOWN, kind.CONTROL, kind.CONTROL] + [kind.BYTE] * 256 + [kind.NORMAL] * len(WORDS))
    writer.add_bos_token_id(1)
    writer.add_eos_token_id(2)

    random = np.random.default_rng(1)
    for name, shape in tensors_of(family).items():
        values = random.normal(0, 0.2, shape).astype(np.float32)
        if "norm" in name or "rope_freqs" in name:
            values = (1 + values / 10).astype(np.float32)
        if name.endswith("ssm_a"):
            values = -abs(values) - 0.1
        if name == "token_embd.weight":
            # llama-server fails a reply that holds part of a character, so the model must not choose bytes.
            values[: len(SPECIAL)] *= 1e-3
        writer.add_tensor(name, values * np.float32(1.05) if name == nudged else values)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=FAMILIES)
    parser.add_argument("out", help="the file to write")
    parser.add_argument("--nudge", metavar="TENSOR", help="scale this tensor by 1.05, which plants a known origin")
    arguments = parser.parse_args()
    family = FAMILIES[arguments.family]
    if arguments.nudge is not None and arguments.nudge not in tensors_of(family):
        parser.error(f"this family has no tensor {arguments.nudge}. It has: {', '.join(tensors_of(family))}")
    write(family, arguments.out, arguments.nudge)


if __name__ == "__main__":
    main()
