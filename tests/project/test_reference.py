"""docs/reference.md against the public interface."""

import argparse
import dataclasses
import inspect
import re
from pathlib import Path

import pytest

import gcfm
from gcfm.cli.program import make_parser
from gcfm.methods import METHODS
from gcfm.runs.single_run import resolve

DOCS = Path(__file__).parents[2] / "docs"
REFERENCE = (DOCS / "reference.md").read_text("utf-8")
SECTIONS = dict(re.findall(r"^#+ ([^\n]*)\n(.*?)(?=^#|\Z)", REFERENCE, re.MULTILINE | re.DOTALL))
SHARED = SECTIONS["Input options"] + SECTIONS["Output options"] + SECTIONS["Run options"]


def words(text):
    """The names and options that stand in code spans."""
    return set(re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`\n]+)`", text))))


def commands(parser):
    groups = [action.choices for action in parser._actions if isinstance(action, argparse._SubParsersAction)]
    return groups[0] if groups else {}


def options(parser):
    own = {flag for action in parser._actions for flag in action.option_strings} - {"-h", "--help"}
    return own.union(*map(options, commands(parser).values()))


@pytest.mark.parametrize(("name", "parser"), commands(make_parser()).items(), ids=commands(make_parser()))
def test_a_command_has_the_options_that_are_listed_and_no_others(name, parser):
    listed, shared = (
        {word for word in words(text) if word.startswith("-")} for text in (SECTIONS[f"gcfm {name}"], SHARED)
    )
    assert options(parser) - listed - shared == set()
    assert listed - options(parser) == set()
    assert shared - options(make_parser()) == set()


def test_every_public_name_is_listed():
    modules = [gcfm, *(x for x in (getattr(gcfm, name) for name in gcfm.__all__) if inspect.ismodule(x))]
    assert {name for module in modules for name in module.__all__} - words(REFERENCE.partition("## Python")[2]) == set()


@pytest.mark.parametrize("name", ["Multiplex", "Layer", "Result", "Hierarchy", "Stability", "Comparison"])
def test_every_member_is_listed(name):
    kind = getattr(gcfm, name)
    members = {*dir(kind), *(field.name for field in dataclasses.fields(kind))}
    text = SECTIONS.get(name) or re.search(rf"^\| `{name}` .*", REFERENCE, re.MULTILINE)[0]
    assert {member for member in members if not member.startswith("_")} - words(text) == set()


def test_every_keyword_is_listed():
    functions = [x for x in (getattr(gcfm, name) for name in gcfm.__all__) if inspect.isfunction(x)]
    assert {name for x in functions for name in inspect.signature(x).parameters} - words(REFERENCE) == set()


@pytest.mark.parametrize("name", METHODS)
def test_every_setting_of_a_method_is_on_its_page(name):
    page = {"gcfm": "reference.md", "gcfm-published": "published.md"}.get(name, "methods.md")
    assert {x.name for x in dataclasses.fields(resolve(name))} - words((DOCS / page).read_text("utf-8")) == set()


def test_the_default_method_has_the_listed_defaults():
    rows = re.findall(r"^\| (`.*?) \| ([\d, ]+) \|", SECTIONS["GCFM"], re.MULTILINE)
    listed = {
        name.strip("`"): int(value)
        for names, values in rows
        for name, value in zip(names.split(", "), values.split(", "), strict=True)
    }
    assert listed == {name: value for name, value in vars(resolve("gcfm")).items() if isinstance(value, int)}


def test_dir_shows_the_public_names():
    assert dir(gcfm) == sorted(gcfm.__all__)
    assert not hasattr(gcfm, "no_such_name")
