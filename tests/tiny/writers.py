"""Tiny writers that are not gistkit's, and a chat server on loopback."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import torch
from transformers import (
    AutoConfig,
    AutoModelForCausalLM,
    AutoTokenizer,
    LlamaConfig,
    LlamaForCausalLM,
    T5Config,
    T5ForConditionalGeneration,
)

from .bases import base_folder

TEMPLATE = "{% for m in messages %}<s>{{ m.role }}: {{ m.content }}</s>{% endfor %}<s>assistant:"


def save_tiny_t5(folder, loudness=3.0):
    tokenizer = AutoTokenizer.from_pretrained(base_folder("bart"), model_max_length=128)
    ids = {"pad_token_id": 1, "eos_token_id": 2, "decoder_start_token_id": 1, "vocab_size": len(tokenizer)}
    config = T5Config(
        d_model=32, d_kv=8, d_ff=64, num_layers=2, num_heads=4, initializer_factor=loudness, **ids
    )
    config.task_specific_params = {"summarization": {"prefix": "summarize: ", "max_length": 20}}
    return _saved(T5ForConditionalGeneration, config, tokenizer, folder)


def save_tiny_chat(folder, template=TEMPLATE):
    tokenizer = AutoTokenizer.from_pretrained(base_folder("bart"))
    tokenizer.chat_template = template
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 4}
    config = LlamaConfig(**sizes, vocab_size=len(tokenizer), eos_token_id=2, initializer_range=0.3)
    return _saved(LlamaForCausalLM, config, tokenizer, folder)


def save_wide_chat(folder, model_type="llama", dtype=torch.bfloat16, **changes):
    """A chat model that is just wide enough for 4 bits. Its norms and biases are random too."""
    tokenizer = AutoTokenizer.from_pretrained(base_folder("bart"))
    tokenizer.chat_template = TEMPLATE
    sizes = {"hidden_size": 128, "intermediate_size": 192, "num_hidden_layers": 2, "head_dim": 32}
    heads = {"num_attention_heads": 4, "num_key_value_heads": 2}
    ids = {"vocab_size": len(tokenizer), "bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
    torch.manual_seed(0)
    config = AutoConfig.for_model(model_type, **sizes | heads | ids | changes, initializer_range=0.08)
    model = AutoModelForCausalLM.from_config(config, dtype=dtype)
    for parameter in model.parameters():
        if parameter.ndim == 1:
            parameter.data += 0.2 * torch.randn_like(parameter)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def _saved(kind, config, tokenizer, folder):
    torch.manual_seed(0)
    kind(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def completion(text, reason="stop", **more):
    return 200, {
        "choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": reason}],
        **more,
    }


@contextmanager
def chat_server(answer):
    """`answer(prompt)` gives a status, a body and perhaps headers. Yields the URL and the requests."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            prompt = body["messages"][-1]["content"]
            seen.append({"path": self.path, "key": self.headers["Authorization"], "prompt": prompt, **body})
            status, reply, *headers = answer(prompt)
            data = (reply if isinstance(reply, str) else json.dumps(reply)).encode()
            self.send_response(status)
            for name, value in {"Content-Length": len(data), **dict(*headers)}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *arguments: None  # A client that has given up is no fault.
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", seen
        finally:
            server.shutdown()
