"""The imports of the package, against the order of folders in docs/architecture.md and against pyproject.toml."""

import ast
import re
import sys
import tomllib
from collections import Counter
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions
from pathlib import Path

ROOT = Path(__file__).parents[2]
MODULES = {
    ".".join(path.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "src").rglob("*.py")
}
TREES = {module: ast.parse(path.read_bytes()) for module, path in MODULES.items()}
# Each name that is imported anywhere in a module, in full. Imports inside functions, or for types alone, count too.
IMPORTS = [
    (module, f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name)
    for module, tree in TREES.items()
    for node in ast.walk(tree)
    if isinstance(node, ast.Import | ast.ImportFrom)
    for alias in node.names
]
OWN = [(a, b if b in MODULES else b.rpartition(".")[0]) for a, b in IMPORTS if b.split(".")[0] == "gcfm"]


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
    assert [(module, name) for module, name in IMPORTS if re.match(r"gcfm\..*\b_[^_]", name)] == []


def repeated(names):
    return [name for name, count in Counter(names).items() if count > 1]


def test_no_two_files_and_no_two_classes_share_a_name():
    assert repeated(path.stem.removesuffix("s") for path in MODULES.values() if not path.stem.startswith("__")) == []
    classes = [node.name for tree in TREES.values() for node in tree.body if isinstance(node, ast.ClassDef)]
    aliases = [ast.unparse(node.targets[0]) for t in TREES.values() for node in t.body if isinstance(node, ast.Assign)]
    assert repeated(classes + [name for name in aliases if re.fullmatch(r"_?[A-Z][a-z]\w*", name)]) == []


def test_a_package_only_exports():
    packages = [module for module, path in MODULES.items() if path.stem == "__init__"]
    assert [m for m in packages if any(isinstance(n, ast.FunctionDef | ast.ClassDef) for n in ast.walk(TREES[m]))] == []


def test_the_tests_mirror_the_package():
    folders = {path.parent.relative_to(ROOT / "tests") for path in (ROOT / "tests").rglob("test_*.py")}
    assert [path for path in folders if not (ROOT / "src/gcfm" / path).is_dir()] == [Path("project")]


def test_the_dependencies_are_the_packages_that_the_library_uses():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = [extra for name, extra in project["optional-dependencies"].items() if name not in ("all", "bench", "dev")]
    declared = {re.match(r"[\w-]+", entry)[0] for entries in (project["dependencies"], *extras) for entry in entries}

    on_demand = [name for path in MODULES.values() for name in re.findall(r'require\("(\w+)', path.read_text("utf-8"))]
    used = {name.split(".")[0] for _, name in IMPORTS}.union(on_demand) - sys.stdlib_module_names
    used -= {"gcfm", "llvmlite", "_typeshed"}  # numba brings the release of llvmlite that it needs
    distribution = packages_distributions()
    assert {distribution[name][0].lower().replace("_", "-") for name in used} == declared
