"""How other apps join assignments: by names in their own `assignment_hooks` module.

staff_actions(staff, assignment) -> list[Action]           buttons on its staff page
templates(course) -> list[Template]                        more scenarios to pick from
reserved(assignment) -> list[str]                          fingerprints of problems not to hand out
"""

from dataclasses import dataclass
from typing import Any

from chainmark.discovery import app_modules


@dataclass(frozen=True)
class Action:
    label: str
    url: str


def gather(name: str, *arguments: object) -> list[Any]:
    """Everything that the apps' functions of this name return."""
    modules = (module for module in app_modules("assignment_hooks") if hasattr(module, name))
    return [found for module in modules for found in getattr(module, name)(*arguments)]
