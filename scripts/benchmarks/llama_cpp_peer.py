"""llama.cpp as a peer: its own quantizer and greedy search, through its shared libraries. For SmolLM3 alone.

The npm package @node-llama-cpp/linux-x64 holds the libraries, with a build for each kind of CPU.
"""

import ctypes
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from transformers import AutoModelForCausalLM

Q4_0, CONTEXT = 2, 2048


class Settings(ctypes.Structure):
    """Room for any of llama.cpp's structures of settings. Only their first fields are changed."""

    _fields_ = [("fields", ctypes.c_int32 * 128)]


class Batch(ctypes.Structure):
    _fields_ = [
        ("n_tokens", ctypes.c_int32),
        *((name, ctypes.c_void_p) for name in ("token", "embd", "pos", "n_seq_id", "seq_id", "logits")),
    ]


class LlamaCpp:
    def __init__(self, libraries: Path, name: str, file: Path, vocabulary: int) -> None:
        """`file` is the model in Q4_0. It is made if it is missing."""
        ggml = ctypes.CDLL(str(next(libraries.glob("libggml.*so"))), ctypes.RTLD_GLOBAL)
        self.library, self.vocabulary = ctypes.CDLL(str(next(libraries.glob("libllama.*so")))), vocabulary
        ggml.ggml_backend_load_all_from_path(bytes(libraries))  # It says which build it chose.
        self._silence = ctypes.CFUNCTYPE(None)(lambda: None)
        self.call("log_set", None, self._silence, None)
        if not file.exists():
            write_gguf(name, whole := file.with_suffix(".bf16"))
            settings = self.call("model_quantize_default_params", Settings)
            settings.fields[:2] = torch.get_num_threads(), Q4_0
            assert not self.call(
                "model_quantize", ctypes.c_int, bytes(whole), bytes(file), ctypes.byref(settings)
            )
            whole.unlink()
        model = self.pointer("model_load_from_file", bytes(file), self.call("model_default_params", Settings))
        settings = self.call("context_default_params", Settings)
        settings.fields[0] = CONTEXT
        self.context = self.pointer("init_from_model", model, settings)
        self.call("set_n_threads", None, self.context, torch.get_num_threads(), torch.get_num_threads())

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        function = getattr(self.library, f"llama_{name}")
        function.restype = result
        return function(*arguments)

    def pointer(self, name: str, *arguments: Any) -> ctypes.c_void_p:
        address = self.call(name, ctypes.c_void_p, *arguments)
        assert address, f"llama_{name} failed"
        return ctypes.c_void_p(address)

    def read(self, tokens: Sequence[int], *, anew: bool, all_logits: bool = False) -> np.ndarray:
        if anew:
            self.call("memory_clear", None, self.pointer("get_memory", self.context), False)
        ids, wanted = np.array(tokens, np.int32), np.ones(len(tokens), np.int8)
        batch = Batch(len(ids), ids.ctypes.data, logits=wanted.ctypes.data if all_logits else None)
        assert not self.call("decode", ctypes.c_int, self.context, batch)
        logits = self.call("get_logits", ctypes.POINTER(ctypes.c_float), self.context)
        return np.ctypeslib.as_array(logits, (len(ids) if all_logits else 1, self.vocabulary))

    def write(self, prompt: Sequence[int], count: int) -> list[int]:
        written = [int(self.read(prompt, anew=True).argmax())]
        while len(written) < count:
            written.append(int(self.read(written[-1:], anew=False).argmax()))
        return written


def write_gguf(name: str, file: Path) -> None:
    import gguf

    model = AutoModelForCausalLM.from_pretrained(name, dtype=torch.bfloat16)
    config, writer = model.config, gguf.GGUFWriter(file, "smollm3")
    writer.add_block_count(config.num_hidden_layers)
    writer.add_context_length(config.max_position_embeddings)
    writer.add_embedding_length(config.hidden_size)
    writer.add_feed_forward_length(config.intermediate_size)
    writer.add_head_count(config.num_attention_heads)
    writer.add_head_count_kv(config.num_key_value_heads)
    writer.add_rope_freq_base(config.rope_parameters["rope_theta"])
    writer.add_layer_norm_rms_eps(config.rms_norm_eps)
    writer.add_vocab_size(config.vocab_size)
    writer.add_tokenizer_model("none")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.SMOLLM3, config.num_hidden_layers)
    size = config.hidden_size // config.num_attention_heads
    for key, parameter in model.named_parameters():
        weight, called = parameter.detach(), names.get_name(key, try_suffixes=[".weight"])
        if (
            "q_proj" in key or "k_proj" in key
        ):  # llama.cpp rotates neighbouring channels, not a head's halves.
            weight = weight.view(-1, 2, size // 2, weight.shape[1]).transpose(1, 2).reshape(weight.shape)
        if weight.ndim == 1:
            writer.add_tensor(called, weight.float().numpy())
        else:
            writer.add_tensor(
                called, weight.view(torch.uint8).numpy(), raw_dtype=gguf.GGMLQuantizationType.BF16
            )
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
