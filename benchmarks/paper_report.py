"""From the runs of the experiments to the figures and tables of docs/experiments.md."""

from __future__ import annotations

import io
import re
from pathlib import Path

import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from paper_plan import FAMILIES, GIVEN_K
from PIL import Image

MEASURES = {
    "nmi": "NMI",
    "ami": "AMI",
    "ari": "ARI",
    "purity": "purity",
    "modularity": "modularity",
    "communities": "communities",
    "seconds": "CPU seconds",
}
_PLOTTED = "nmi", "ari", "purity", "modularity"
_SWEEPS = {"mixing": "mixing", "size": "nodes", "layers": "layers"}
_STYLES = {
    name: {"color": colormaps["tab10"](at % 10), "marker": "osD^v<>PXh*"[at % 11], "linewidth": 1}
    for at, name in enumerate(FAMILIES[1:])
} | {
    "gcfm": {"color": "black", "marker": "o", "linewidth": 2, "zorder": 3},
    GIVEN_K: {"color": "black", "linestyle": "--", "linewidth": 1.2, "zorder": 3},
}


def report(runs: pd.DataFrame, page: Path, out: Path) -> list[str]:
    """Write the figure, CSV and tables of each experiment whose runs are all there, and return their names.

    The tables replace what stands between ``<!-- NAME -->`` and ``<!-- end -->`` in `page`, which is written to `out`.
    """
    (out / "figures").mkdir(parents=True, exist_ok=True)
    tables, means = {}, {}
    for name, rows in runs.groupby("experiment", sort=False):
        if rows.nmi.isna().any():
            continue
        summary = rows.groupby(["panel", "x", "network", "line"], sort=False)[list(MEASURES)].agg(["mean", "std"])
        summary.columns = [measure if kind == "mean" else f"{measure}_sd" for measure, kind in summary.columns]
        means[name] = summary = summary.fillna(0).reset_index()
        summary.round(3).to_csv(out / "figures" / f"{name}.csv", index=False)
        if name in _SWEEPS or name == "sensitivity":
            figure = _sweep(summary, _SWEEPS[name]) if name in _SWEEPS else _sensitivity(summary)
            _save(figure, out / "figures" / f"{name}.png")

    if "real" in means:
        by_line = means["real"].groupby("line", sort=False)[list(MEASURES)].mean().drop(columns="communities")
        tables["real"] = _table(by_line.rename(columns=MEASURES).map("{:z.3f}".format).rename_axis("method"))
        tables["real by network"] = _table(_grid(means["real"], "x", "line", "{nmi:.2f}").rename_axis("network"))
    if "ablation" in means:
        grid = _grid(means["ablation"], "line", "x", "{ami:z.2f} ± {ami_sd:.2f}")
        tables["ablation"] = _table(grid.rename_axis("variant"))
    if means.keys() >= _SWEEPS.keys():
        tables["behind"] = _behind(pd.concat(means[name] for name in _SWEEPS))

    def fill(found: re.Match) -> str:
        return f"<!-- {found[1]} -->\n{tables[found[1]]}\n<!-- end -->" if found[1] in tables else found[0]

    text = re.sub(r"<!-- ([\w ]+) -->\n.*?<!-- end -->", fill, page.read_text("utf-8"), flags=re.DOTALL)
    (out / page.name).write_text(text, "utf-8")
    return list(means)


def _behind(summary: pd.DataFrame) -> str:
    """The settings where the default's mean is below another method's by more than either's standard deviation."""
    rows = []
    for network, lines in summary.drop_duplicates(["network", "line"]).set_index("line").groupby("network", sort=False):
        for measure in "nmi", "ami":
            mean, spread = lines[measure].round(3), lines[f"{measure}_sd"]
            ahead = mean[mean - mean["gcfm"] > spread.clip(lower=spread["gcfm"])].drop(GIVEN_K, errors="ignore")
            if len(ahead):
                others = ", ".join(f"{name} {x:.3f}" for name, x in ahead.sort_values(ascending=False).items())
                rows.append((f"`{network}`", MEASURES[measure], f"{mean['gcfm']:.3f}", f"{mean[GIVEN_K]:.3f}", others))
    frame = pd.DataFrame(rows, columns=["network", "measure", "gcfm", GIVEN_K, "ahead of gcfm"]).set_index("network")
    return _table(frame, "---") if rows else "There is no such setting."


def _grid(summary: pd.DataFrame, rows: str, columns: str, cell: str) -> pd.DataFrame:
    cells = summary.assign(cell=[cell.format(**row) for row in summary.to_dict("records")])
    return cells.pivot(index=rows, columns=columns, values="cell").loc[
        summary[rows].unique(), summary[columns].unique()
    ]


def _table(frame: pd.DataFrame, align: str = "--:") -> str:
    head, *body = (f"| {' | '.join(row)} |" for row in [[frame.index.name, *frame.columns], *frame.itertuples()])
    return "\n".join([head, f"|---|{f'{align}|' * frame.shape[1]}", *body])


def _save(figure: Figure, path: Path) -> None:
    """As a PNG with a palette, which is a third of the size."""
    figure.savefig(drawn := io.BytesIO(), dpi=90)
    Image.open(drawn).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(path, optimize=True)


def _sweep(summary: pd.DataFrame, label: str) -> Figure:
    panels = summary.groupby("panel", sort=False)
    measures = *_PLOTTED, *(["seconds"] if label == "nodes" else [])
    figure = Figure((12, 0.6 + 3 * len(panels)), layout="constrained")
    for part, (title, rows) in zip(figure.subfigures(len(panels), squeeze=False).flat, panels, strict=True):
        part.suptitle(title)
        for ax, measure in zip(part.subplots(1, len(measures)), measures, strict=True):
            _draw(ax, rows, measure, label, log=label != "mixing")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=6, frameon=False)
    return figure


def _sensitivity(summary: pd.DataFrame) -> Figure:
    figure = Figure((8, 3.2), layout="constrained")
    for ax, (label, rows) in zip(figure.subplots(1, 2), summary.groupby("panel", sort=False), strict=True):
        _draw(ax, rows, "nmi", label, log=label == "width")
    figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=2, frameon=False)
    return figure


def _draw(ax: Axes, rows: pd.DataFrame, measure: str, label: str, log: bool) -> None:
    """A line for each method, with bars of one standard deviation."""
    for name, line in rows.groupby("line", sort=False):
        x, mean, spread = line.x.astype(float), line[measure], line[f"{measure}_sd"]
        ax.plot(x, mean, label=name, markersize=4, **_STYLES[name])
        if measure != "seconds":
            ax.vlines(x, mean - spread, mean + spread, color=_STYLES[name]["color"], linewidth=0.6)
    ax.set(xlabel=label, ylabel=MEASURES[measure], yscale="log" if measure == "seconds" else "linear")
    if measure not in ("modularity", "seconds"):
        ax.set_ylim(-0.03, 1.03)
    if log:
        ax.set_xscale("log")
        ax.set_xticks(x, [f"{value:g}" if value < 1000 else f"{value / 1000:g}k" for value in x])
        ax.set_xticks([], minor=True)
    ax.spines[["top", "right"]].set_visible(False)
