"""Simulated CITE-seq: raw counts of genes and surface proteins for cells of nested types."""

import numpy as np
import scipy.sparse as sp

# Four lineages of three types each, from a quarter of the cells down to one in 200.
SHARES = np.array([25, 12, 5, 18, 6, 1, 12, 4, 2, 10, 4.5, 0.5]) / 100


def cite_seq(n: int, seed: int = 0, genes: int = 2000, proteins: int = 30) -> tuple[dict, np.ndarray]:
    """The views and each cell's type. Cells also differ in depth, and along a few programmes that ignore the types."""
    rng = np.random.default_rng(seed)
    kind = rng.choice(len(SHARES), n, p=SHARES)

    def counts(width: int, level: float, changed: float, effect: float, dense: bool):
        def markers(groups: int) -> np.ndarray:
            return rng.normal(0, effect, (groups, width)) * (rng.random((groups, width)) < changed)

        log_rate = rng.normal(level, 1.3, width) + 1.5 * markers(4).repeat(3, 0) + 0.7 * markers(12)
        programmes, parts = 0.2 * markers(4), []
        for rows in np.array_split(kind, 1 + n // 5000):
            own = rng.normal(size=(len(rows), 4)) @ programmes + rng.normal(0, 0.4, (len(rows), 1))
            part = rng.poisson(np.exp(log_rate[rows] + own) * rng.gamma(4, 1 / 4, own.shape)).astype(np.float32)
            parts.append(part if dense else sp.csr_array(part))
        return np.vstack(parts) if dense else sp.vstack(parts, "csr")

    return {"rna": counts(genes, -2.8, 0.15, 1.0, False), "prot": counts(proteins, 3.5, 0.4, 1.2, True)}, kind
