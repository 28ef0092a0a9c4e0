"""A real but tiny transformer with random weights, for runs that only show that the code works."""

import string
from pathlib import Path

import torch
import transformers

from diarize.datasets.loading import data_folder
from recipes.sliver import is_tiny


def tiny_bert(folder: Path, seed: int) -> str:
    """Write the transformer and its tokenizer to `folder`, and return that as an encoder."""
    letters = [*string.ascii_lowercase, *(f"##{letter}" for letter in string.ascii_lowercase)]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", *letters]
    vocabulary = {token: number for number, token in enumerate(tokens)}
    transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
    torch.manual_seed(seed)
    config = transformers.BertConfig(
        vocab_size=len(tokens),
        num_hidden_layers=2,
        num_attention_heads=2,
        hidden_size=16,
        intermediate_size=16,
        max_position_embeddings=64,
    )
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)


def sized_transformer(name: str, layers: int) -> tuple[str, int]:
    """The arguments as they are, or on a sliver a tiny transformer's folder and its layers."""
    return (tiny_bert(data_folder() / "transformer", 0), 2) if is_tiny() else (name, layers)
