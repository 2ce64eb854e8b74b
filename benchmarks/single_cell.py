"""Print the timings of docs/views.md: python benchmarks/single_cell.py CELLS... [--muon] [--limit SECONDS].

The peer needs muon and scanpy. Each run is a process of its own that loads raw counts, and is timed from there to the
clusters, imports included. Run gcfm once before, so that its kernels are compiled, and nothing else meanwhile.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
import warnings

import numpy as np
import scipy.sparse as sp
from cells import cite_seq
from sklearn.metrics import adjusted_mutual_info_score


def with_gcfm(rna: sp.csr_array, proteins: np.ndarray) -> np.ndarray:
    import gcfm

    return gcfm.detect(gcfm.from_views({"rna": rna, "prot": proteins})).labels


def with_muon(rna: sp.csr_array, proteins: np.ndarray) -> np.ndarray:
    """Weighted nearest neighbours with the defaults, and then igraph's Leiden, which is the faster of scanpy's two."""
    import muon
    import scanpy

    data = muon.MuData({"rna": scanpy.AnnData(sp.csr_matrix(rna, copy=True)), "prot": scanpy.AnnData(proteins.copy())})
    scanpy.pp.normalize_total(data["rna"])
    scanpy.pp.log1p(data["rna"])
    muon.prot.pp.clr(data["prot"], axis=1)
    for modality in data.mod.values():
        scanpy.pp.pca(modality)
        scanpy.pp.neighbors(modality)
    muon.pp.neighbors(data)
    scanpy.tl.leiden(data, flavor="igraph", n_iterations=2, directed=False)
    return data.obs["leiden"].cat.codes.to_numpy()


METHODS = {"gcfm": with_gcfm, "muon": with_muon}


def measure(method: str, folder: str) -> None:
    warnings.simplefilter("ignore")
    rna, proteins, kind = sp.load_npz(f"{folder}/rna.npz"), np.load(f"{folder}/prot.npy"), np.load(f"{folder}/kind.npy")
    start = time.perf_counter()
    labels = METHODS[method](rna, proteins)
    seconds, peak = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    gib, ami = peak / (2**30 if sys.platform == "darwin" else 2**20), adjusted_mutual_info_score(kind, labels)
    print(f"| {len(kind):,} | {method} | {seconds:.1f} | {gib:.1f} | {ami:.3f} | {labels.max() + 1} |", flush=True)


def simulate(n: str, folder: str) -> None:
    views, kind = cite_seq(int(n))
    sp.save_npz(f"{folder}/rna.npz", views["rna"], compressed=False)
    np.save(f"{folder}/prot.npy", views["prot"])
    np.save(f"{folder}/kind.npy", kind)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cells", nargs="*", default=["100000"])
    parser.add_argument("--muon", action="store_true")
    parser.add_argument("--limit", type=float, metavar="SECONDS", help="stop muon after this long")
    parser.add_argument("--step", nargs=3, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.step:
        return {"simulate": simulate, "measure": measure}[arguments.step[0]](*arguments.step[1:])
    print("| cells | method | seconds | peak GiB | AMI | clusters |\n|--:|---|--:|--:|--:|--:|", flush=True)
    for n in arguments.cells:
        with tempfile.TemporaryDirectory() as folder:
            for step in ("simulate", n), ("measure", "gcfm"), *[("measure", "muon")] * arguments.muon:
                limit = arguments.limit if "muon" in step else None
                try:
                    subprocess.run([sys.executable, __file__, "--step", *step, folder], check=True, timeout=limit)
                except subprocess.TimeoutExpired:
                    print(f"| {int(n):,} | muon | over {limit:g} | | | |", flush=True)


if __name__ == "__main__":
    main()
