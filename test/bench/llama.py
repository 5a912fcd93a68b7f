"""A small Llama with random weights and a cache, exported by tracing."""

import io
import warnings

import onnx
import torch
from transformers import DynamicCache, LlamaConfig, LlamaForCausalLM

LAYERS, WIDTH, HEADS, CACHED_HEADS = 6, 256, 8, 2


class Step(torch.nn.Module):
    def __init__(self):
        super().__init__()
        config = LlamaConfig(
            vocab_size=1000,
            hidden_size=WIDTH,
            intermediate_size=688,
            num_hidden_layers=LAYERS,
            num_attention_heads=HEADS,
            num_key_value_heads=CACHED_HEADS,
            attn_implementation="eager",
        )
        self.llama = LlamaForCausalLM(config).eval()

    def forward(self, ids, mask, *past):
        cache = DynamicCache()
        for layer in range(LAYERS):
            cache.update(past[2 * layer], past[2 * layer + 1], layer)
        logits = self.llama(ids, mask, past_key_values=cache).logits
        return logits, *[part for layer in cache.layers for part in (layer.keys, layer.values)]


def exported():
    parts = [f"{layer}_{part}" for layer in range(LAYERS) for part in ("key", "value")]
    axes = {"ids": {0: "batch", 1: "seq"}, "mask": {0: "batch", 1: "total"}}
    axes |= {f"past_{part}": {0: "batch", 2: "past"} for part in parts}
    example = [torch.ones(2, 3, dtype=torch.int64), torch.ones(2, 8, dtype=torch.int64)]
    example += [torch.rand(2, CACHED_HEADS, 5, WIDTH // HEADS) for _ in parts]
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            Step(),
            tuple(example),
            file,
            input_names=list(axes),
            output_names=["logits", *[f"present_{part}" for part in parts]],
            dynamic_axes=axes,
            opset_version=18,
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())
