"""Finds the apps, and the modules by which each one joins the site."""

import pkgutil
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

import chainmark


def app_names() -> list[str]:
    """Every package under `chainmark` is an app."""
    found = pkgutil.iter_modules(chainmark.__path__, "chainmark.")
    return [module.name for module in found if module.ispkg]


@cache
def app_modules(name: str) -> tuple[ModuleType, ...]:
    """The module called `name` from each app that has one."""
    paths = (f"{app}.{name}" for app in app_names())
    return tuple(import_module(path) for path in paths if find_spec(path))
