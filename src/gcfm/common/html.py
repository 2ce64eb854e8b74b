"""Filling HTML templates. Every value is escaped, so that users' text stays text."""

import math
from functools import cache
from typing import Any

from gcfm.common import palette
from gcfm.common.text import clipped, counted


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def _decimal(value: float, digits: int = 2) -> str:
    return "" if math.isnan(value) else f"{value:z.{digits}f}"


def _percent(share: float) -> str:
    return "" if math.isnan(share) else f"{share:.0%}"


@cache
def _environment() -> Any:
    import jinja2  # it takes longer to load than the command line's help may

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("gcfm", ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "clipped": clipped,
        "colour": palette.colour,
        "counted": counted,
        "decimal": _decimal,
        "percent": _percent,
        "shape": palette.shape,
        "whole": "{:,}".format,
    }
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False, "allow_nan": False}
    return environment
