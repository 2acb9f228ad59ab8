"""Download SmolLM2-135M-Instruct, and write it as an F16 and a Q8_0 GGUF file.

llama.cpp's own converter needs PyTorch and is not in every package of it. One known model needs much less.
"""

import argparse
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
FILES = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")

Json = dict[str, Any]
Tensor = NDArray[np.float32]


@dataclass(frozen=True)
class Model:
    config: Json
    tokenizer: Json
    chat_template: str
    tensors: dict[str, Tensor]  # By their GGUF names.


def from_bfloat16(data: bytes, shape: list[int]) -> Tensor:
    """Widen exactly: a bfloat16 is the upper half of a float32."""
    return (np.frombuffer(data, dtype="<u2").astype(np.uint32) << 16).view(np.float32).reshape(shape)


def pair_rotary_rows(weight: Tensor, head_size: int) -> Tensor:
    """Reorder each head's rows: transformers rotates row i with row i + half, llama.cpp with its neighbour."""
    rows = np.arange(len(weight)).reshape(-1, 2, head_size // 2).transpose(0, 2, 1).ravel()
    return weight[rows]


def load(paths: dict[str, Path]) -> Model:
    config, tokenizer, chat = (json.loads(paths[name].read_bytes()) for name in FILES[:3])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    tensors = {}
    for name, stored in safetensors.deserialize(paths["model.safetensors"].read_bytes()):
        gguf_name = names.get_name(name, try_suffixes=(".weight",))
        if gguf_name is None or stored["dtype"] != "BF16":
            sys.exit(f"{REPOSITORY} has changed: the {stored['dtype']} tensor {name} was not expected.")
        tensor = from_bfloat16(stored["data"], stored["shape"])
        if name.endswith((".q_proj.weight", ".k_proj.weight")):
            tensor = pair_rotary_rows(tensor, config["hidden_size"] // config["num_attention_heads"])
        tensors[gguf_name] = tensor
    return Model(config, tokenizer, chat["chat_template"], tensors)


def add_architecture(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer: gguf.GGUFWriter, model: Model) -> None:
    ids: dict[str, int] = model.tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.__getitem__)
    added = {token["content"] for token in model.tokenizer["added_tokens"]}
    merges = model.tokenizer["model"]["merges"]
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in added else gguf.TokenType.NORMAL for token in tokens])
    writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
    writer.add_bos_token_id(model.config["bos_token_id"])
    writer.add_eos_token_id(model.config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(model.chat_template)


def write(model: Model, kind: gguf.GGMLQuantizationType, target: Path) -> None:
    """Write beside the target and rename, so that a file of that name is always whole."""
    partial = target.with_suffix(".partial")
    writer = gguf.GGUFWriter(partial, "llama")
    writer.add_name(REPOSITORY.partition("/")[2])
    writer.add_file_type(gguf.LlamaFileType[f"MOSTLY_{kind.name}"])
    writer.add_quantization_version(gguf.GGML_QUANT_VERSION)
    add_architecture(writer, model.config)
    add_tokenizer(writer, model)
    for name, tensor in sorted(model.tensors.items()):
        if tensor.ndim == 1:
            writer.add_tensor(name, tensor)
        else:
            # Through F16, to get the bits that llama-quantize makes of the F16 file.
            writer.add_tensor(name, gguf.quantize(tensor.astype(np.float16).astype(np.float32), kind), raw_dtype=kind)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    with partial.open("rb") as written:
        os.fsync(written.fileno())
    partial.replace(target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the two files go")
    folder: Path = parser.parse_args().folder
    try:
        paths = {name: Path(hf_hub_download(REPOSITORY, name)) for name in FILES}
    except Exception as error:  # The client's network errors have no common base.
        sys.exit(f"Cannot download {REPOSITORY}: {error}")
    model = load(paths)
    folder.mkdir(parents=True, exist_ok=True)
    write(model, gguf.GGMLQuantizationType.F16, folder / "smollm2-135m-f16.gguf")
    write(model, gguf.GGMLQuantizationType.Q8_0, folder / "smollm2-135m-q8_0.gguf")


if __name__ == "__main__":
    main()
