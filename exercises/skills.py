"""The stages of the chain, and the skills that they practise."""

from exercises.network import step_name

STAGES = {
    "z": "Weighted input z",
    "a": "Activation a",
    "loss": "Loss",
    "u": "Slope of the loss",
    "gate": "Gate f′(z)",
    "delta": "Error δ",
    "back": "Back through W",
    "gradient": "Gradients",
    "update": "Update",
    "other": "Shapes and reasoning",
}

SKILLS = {
    "forward": "The forward pass",
    "loss": "Losses and their slopes",
    "gate": "Gates",
    "delta": "The error δ",
    "back": "Passing error back",
    "gradient": "Gradients",
    "update": "Updates",
    "shapes": "Shapes",
    "checking": "Checking and explaining",
}

_STAGE_OF_KIND = {
    "penalty": "loss",
    **dict.fromkeys(("dW", "db", "slope"), "gradient"),
    **dict.fromkeys(("W", "b"), "update"),
}
_SKILL_OF_STAGE = {"z": "forward", "a": "forward", "u": "loss", "other": "checking"}


def stage_of(step_id: str, depth: int) -> str:
    kind, layer, *_ = step_name(step_id)
    if kind == "da":
        return "u" if layer == depth else "back"
    return kind if kind in STAGES else _STAGE_OF_KIND.get(kind, "other")


def skill_of(stage: str) -> str:
    return _SKILL_OF_STAGE.get(stage, stage)
