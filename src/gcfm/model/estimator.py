"""The default method from end to end: encode, pre-train, self-train, choose the number of communities."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import scipy.sparse as sp
import torch
from numpy.typing import NDArray
from torch import Tensor

from gcfm.model import centres, tuning
from gcfm.model.autoencoder import Convolutions, GraphConvAutoEncoder
from gcfm.model.encoding import encode, hide
from gcfm.model.fusion import MultiscaleFusion
from gcfm.model.graph import Edges, Graph
from gcfm.model.network import Network
from gcfm.model.partition import Labels, compact, indicator, likeliest
from gcfm.model.self_training import SelfTraining
from gcfm.model.target.evidence import Rivals, merge_unsupported
from gcfm.model.target.ladder import Ladder
from gcfm.model.target.sampler import Sampler, Target
from gcfm.model.target.sweep import Table


@dataclass(frozen=True, kw_only=True)
class GCFM:
    width: int = 64
    depth: int = 2
    pretraining_steps: int = 30
    self_training_steps: int = 15
    autoencoder: type[GraphConvAutoEncoder] = GraphConvAutoEncoder
    fusion: type[MultiscaleFusion] = MultiscaleFusion
    self_training: type[SelfTraining] = SelfTraining


class Fit:
    def __init__(self, model: GCFM, edges: Edges, rng: np.random.Generator, device: torch.device) -> None:
        self.model, self.rng = model, rng
        seen_edges, hidden = hide(edges, rng)
        seen = Graph(seen_edges)
        self.encoding = encode(seen, hidden, model.width, rng, device)
        x, weights = self.encoding.x, self.encoding.layer_weights
        shape = edges.n_layers, x.shape[1], model.depth
        self.network = Network(model.autoencoder(*shape), model.fusion(*shape)).to(device)
        self.losses = {"reconstruction": self.network.pretrain(Convolutions(seen, x, weights, model.depth), hidden, model.pretraining_steps, rng), "self-training": []}
        self.graph = Graph(edges)
        self.convolved = Convolutions(self.graph, x, weights, model.depth)
        self.z = self.network.embed(self.convolved)
        self.sampler = Sampler(self.graph, weights, rng)

    def self_train(self, membership):
        z = self.z
        size = np.maximum(membership.sum(0), 1e-3)
        start = membership.T @ z.cpu().numpy() / size[:, None]
        self.head = self.model.self_training(*(self.convolved.tensor(a).float() for a in (start, size)))
        self.losses["self-training"] += self.network.self_train(self.convolved, self.head, membership, self.model.self_training_steps, self.rng)
        self.z = self.network.embed(self.convolved)

    def settle(self, labels):
        for _ in range(3):
            drawn = self.sampler.draw(labels, tuning.SEARCH_EFFORT)
            target = merge_unsupported(drawn, self.sampler)
            labels = target.labels
            if target.k > .97 * drawn.k or target.k == 1: break
        return target

    def finest(self):
        n, component = self.graph.n_nodes, self.graph.component
        seeds = centres.k_means(self.z, max(1, min(n // 3, 2 * self.encoding.n_informative + 4)))
        target = self.settle(np.unique(component.astype(np.int64) << 32 | seeds, return_inverse=True)[1].astype(np.int32))
        if target.k > 1:
            self.self_train(target.membership)
        while True:
            before, target = target.k, self.settle(centres.split(self.z, target.labels))
            if target.k - before <= 0.03 * (before - component.max()):
                return target

    @torch.no_grad()
    def lean(self, strength):
        tops = [self.head(rows).topk(min(tuning.CANDIDATES, len(self.head.centres))) for rows in self.z.split(2048)]
        log_q, community = (torch.cat(part).cpu().numpy() for part in zip(*tops))
        return community.astype(np.int32), ((log_q - log_q[:, -1:]) * strength).astype(np.float32)
