"""The imports of the package, against the order of folders in docs/architecture.md and against pyproject.toml."""

import ast
import re
import sys
import tomllib
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[2]
MODULES = {
    ".".join(path.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "src").rglob("*.py")
}
# Their methods may hand work to a later folder.
FACADES = {"Multiplex", "Result", "Comparison"}


def imports(node, owner=None):
    """Each name that is imported when the code runs, in full, with the class in which that happens."""
    if isinstance(node, ast.Import):
        yield from ((alias.name, owner) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from ((f"{node.module}.{alias.name}", owner) for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child, node.name if isinstance(node, ast.ClassDef) else owner)


IMPORTS = [
    (module, name, owner) for module, path in MODULES.items() for name, owner in imports(ast.parse(path.read_bytes()))
]
OWN = [
    (module, name if name in MODULES else name.rpartition(".")[0])
    for module, name, owner in IMPORTS
    if name.split(".")[0] == "gcfm" and owner not in FACADES
]


def folder(module):
    return module.removeprefix("gcfm.").split(".")[0]


def test_a_folder_imports_only_from_those_above_it():
    table = (ROOT / "docs/architecture.md").read_text("utf-8").partition("## Folders")[2].partition("###")[0]
    rows = re.findall(r"^\| (`.*?) \|", table, re.MULTILINE)
    rank = {name: at for at, row in enumerate(rows) for name in re.findall(r"`(\w+)", row)}
    rank |= {"gcfm": rank["cli"] - 0.5, "__main__": len(rows)}  # the command line uses the public interface
    assert set(rank) == set(map(folder, MODULES))
    assert [(a, b) for a, b in OWN if folder(a) != folder(b) and rank[folder(a)] <= rank[folder(b)]] == []


def test_no_modules_import_each_other():
    graph = {module: {b for a, b in OWN if a == module} for module in MODULES}
    assert set(TopologicalSorter(graph).static_order()) == set(MODULES)


def test_no_private_name_crosses_a_module():
    assert [(module, name) for module, name, _ in IMPORTS if re.match(r"gcfm\..*\b_[^_]", name)] == []


def test_the_dependencies_are_the_packages_that_the_library_uses():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [extra for name, extra in project["optional-dependencies"].items() if name not in ("all", "bench", "dev")]
    declared = {re.match(r"[\w-]+", entry)[0] for entries in (project["dependencies"], *extras) for entry in entries}

    on_demand = [name for path in MODULES.values() for name in re.findall(r'require\("(\w+)', path.read_text("utf-8"))]
    used = {name.split(".")[0] for _, name, _ in IMPORTS}.union(on_demand) - sys.stdlib_module_names
    used -= {"gcfm", "llvmlite"}  # numba brings the release of llvmlite that it needs
    distribution = packages_distributions()
    assert {distribution[name][0].lower().replace("_", "-") for name in used} == declared
