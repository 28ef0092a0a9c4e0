"""Pretrained transformers with small adapters of ours. Only `network` and `heads` need torch."""
