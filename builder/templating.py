"""The Jinja2 environment that themes run in."""

from collections.abc import Mapping
from typing import Any

import jinja2
from markupsafe import escape


def _escape(value: Any) -> str:
    """As Jinja's own, but text with nothing to escape is not copied into a new Markup object."""
    if type(value) is str and not (
        "&" in value or "<" in value or ">" in value or '"' in value or "'" in value
    ):
        return value
    return escape(value)


class _Template(jinja2.Template):
    @classmethod
    def from_code(cls, *arguments: Any, **options: Any) -> jinja2.Template:
        template = super().from_code(*arguments, **options)
        # A page escapes about a hundred values, and each render copies the globals.
        template.root_render_func.__globals__["escape"] = _escape
        template.globals = dict(template.globals)
        return template


def make_environment(files: Mapping[str, str], variables: dict[str, Any]) -> jinja2.Environment:
    def load(name: str) -> tuple[str, str, None] | None:
        return (files[name], f"templates/{name}", None) if name in files else None

    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(load),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.template_class = _Template
    # Output must not depend on chance.
    del environment.filters["random"], environment.globals["lipsum"]
    environment.globals |= variables
    return environment
