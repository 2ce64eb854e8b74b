"""The command line. Results go to standard output; summaries, progress and errors to standard error."""

from __future__ import annotations

import argparse
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

import gcfm
from gcfm.errors import GcfmError, OutputError
from gcfm.report import files, summary
from gcfm.report.progress import progress_bar


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    args = _parser().parse_args(argv)
    try:
        args.run(args)
    except GcfmError as error:
        print(f"gcfm: error: {summary.printable(str(error))}", file=sys.stderr)
        return 1
    except MemoryError:
        print("gcfm: error: there is not enough memory for this network", file=sys.stderr)
        return 1
    except BrokenPipeError:
        return 141
    except KeyboardInterrupt:
        print("gcfm: interrupted", file=sys.stderr)
        return 130
    return 0


def _detect(args: argparse.Namespace) -> None:
    if args.output:
        files.check_writable(args.output, [*args.input, *([args.truth] if args.truth else [])])
    with progress_bar() as progress:
        network = gcfm.read(args.input, directed=args.directed)
        truth = _labels(args.truth, network)[0] if args.truth else None
        options = {name: getattr(args, name) for name in ("method", "seed", "layer_weights", "threads", "device")}
        result = gcfm.detect(network, args.k, progress=progress, **options)
    text = summary.describe_result(network, result)
    if truth is not None:
        text += "\n\n" + summary.describe_agreement(gcfm.agreement(truth, result.labels))
    if args.output:
        files.write_whole(args.output, files.node_table(result))
    else:
        _emit(files.node_table(result))
    if not args.quiet:
        print(f"\n{text}" if sys.stdout.isatty() and not args.output else text, file=sys.stderr)


def _info(args: argparse.Namespace) -> None:
    network = gcfm.read(args.input, directed=args.directed)
    text = json.dumps(summary.network_facts(network), indent=2) if args.json else summary.describe_network(network)
    _emit(f"{text}\n".encode())


def _score(args: argparse.Namespace) -> None:
    network = gcfm.read(args.input, directed=args.directed)
    labels, strangers = _labels(args.partition, network)
    by_layer = gcfm.layer_modularity(network, labels, args.resolution).tolist()
    scores: dict[str, Any] = {
        "communities": int(labels.max()) + 1,
        "unlabelled": int((labels < 0).sum()),
        "not_in_network": strangers,
        "modularity": gcfm.modularity(network, labels, args.resolution, args.coupling),
        "layer_modularity": dict(zip(network.layer_names, by_layer, strict=True)),
    }
    if args.truth:
        scores |= gcfm.agreement(_labels(args.truth, network)[0], labels)
    _emit(f"{json.dumps(scores, indent=2) if args.json else summary.describe_scores(scores)}\n".encode())


def _labels(path: Path, network: gcfm.Multiplex) -> tuple[Any, int]:
    from gcfm.readers.label_table import read_labels

    return read_labels(path, network.nodes)


def _emit(content: bytes) -> None:
    try:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python flushes again at exit, and would print the same failure as a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise
        raise OutputError(f"cannot write to standard output: {error.strerror}") from None


def _layer_weights(text: str) -> list[float] | dict[str, float]:
    items = [item.rpartition("=") for item in text.split(",")]
    try:
        if all(equals for _, equals, _ in items):
            return {name.strip(): float(value) for name, _, value in items}
        return [float(item) for item in text.split(",")]
    except ValueError:
        raise argparse.ArgumentTypeError(f"expected weights such as 1,0.5,0 or work=2,email=0, not {text!r}") from None


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"gcfm: error: {message} (see {self.prog} --help)\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="gcfm", description="Find communities in multiplex networks.")
    parser.add_argument("--version", action="version", version=f"gcfm {gcfm.__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)

    def command(name: str, run: Any, about: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=about, description=f"{about.capitalize()}.")
        sub.set_defaults(run=run, directed=None)
        about_input = "CSV with the columns source, target, layer and optionally weight; or one such file per layer"
        sub.add_argument("input", nargs="+", type=Path, metavar="INPUT", help=about_input)
        way = sub.add_mutually_exclusive_group()
        way.add_argument("--directed", action="store_const", const=True, help="read rows as arcs (default: inferred)")
        way.add_argument("--undirected", action="store_const", const=False, dest="directed", help="ignore direction")
        return sub

    detect = command("detect", _detect, "find communities, and write the table node,community,confidence")
    detect.add_argument(
        "-k", "--communities", dest="k", type=int, help="exactly this many (default: chosen from the evidence)"
    )
    detect.add_argument("-o", "--output", type=Path, metavar="FILE", help="where to write (default: standard output)")
    detect.add_argument(
        "--layer-weights", type=_layer_weights, metavar="W", help="such as 1,0.5,0 or work=2,email=0 (default: learned)"
    )
    detect.add_argument("--method", default="gcfm", choices=["gcfm"], help="default: gcfm")
    detect.add_argument("--seed", type=int, default=0, help="default: 0")
    detect.add_argument("--threads", type=int, metavar="N", help="default: one per core")
    detect.add_argument("--device", default="cpu", help="cpu, cuda or cuda:N (default: cpu)")
    detect.add_argument("-q", "--quiet", action="store_true", help="print no summary")

    info = command("info", _info, "describe a network")

    score = command("score", _score, "measure any partition of a network")
    score.add_argument("partition", type=Path, metavar="PARTITION", help="CSV with the columns node and community")
    score.add_argument("--resolution", type=float, default=1.0, help="of modularity (default: 1)")
    score.add_argument("--coupling", type=float, default=0.0, help="between a node's copies in the layers (default: 0)")

    for sub in detect, score:
        sub.add_argument(
            "--truth", type=Path, metavar="FILE", help="CSV of node and label; adds NMI, AMI, ARI and purity"
        )
    for sub in info, score:
        sub.add_argument("--json", action="store_true", help="print JSON")
    return parser
