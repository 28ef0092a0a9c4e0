"""Pretrained transformers with small adapters. All modules but `adapter` need torch."""
