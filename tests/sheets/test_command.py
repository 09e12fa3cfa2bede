import json

import pytest
from django.core.management import CommandError, call_command

from exercises import generate
from tests.sheets.conftest import NEURON


def printed(capsys, *arguments):
    call_command("problem", *arguments)
    return capsys.readouterr().out


def test_it_prints_the_problem_of_that_seed(capsys):
    snapshot = json.loads(printed(capsys, "two-layer", "--seed", "7", "--json"))
    assert snapshot == generate("two-layer", seed=7).to_dict()


def test_it_prints_a_template_file_and_the_solution_only_when_asked(capsys, tmp_path):
    path = tmp_path / "neuron.toml"
    path.write_text(NEURON)
    statement = printed(capsys, str(path))
    assert "`delta1`" in statement and "0.7311" not in statement
    assert "0.7311" in printed(capsys, str(path), "--solution")


def test_an_unknown_scenario_is_answered_with_the_known_one():
    with pytest.raises(CommandError, match="two-layer"):
        call_command("problem", "two-layers")
