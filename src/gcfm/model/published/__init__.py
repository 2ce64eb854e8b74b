"""GCFM as published: the same three parts as the default model, with the paper's sizes, inputs and target."""

from gcfm.model.published.published_gcfm import PublishedGCFM

__all__ = ["PublishedGCFM"]
