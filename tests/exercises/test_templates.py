"""An author's errors are named, and nothing in a template is executed."""

import contextlib
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from exercises import TemplateError, generate, load_template, parse_template, survey
from tests.support.templates import neuron, problem_from, toml

WHOLE = """
activations = ["sigmoid"]
loss = "half_squared_error"
ask = ["z1", "a1", "da1", "gate1", "delta1", "dW1"]
title = "Café"
[givens]
x = [2]
W1 = [[0.5]]
y = [1]
"""
SAME_TWICE = "options = [{ text = 'Yes', when = true }, { text = 'Yes' }]"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_reads_however_it_was_saved(tmp_path, encoding):
    path = tmp_path / "mine.toml"
    path.write_text(WHOLE, encoding, newline="\r\n")
    snapshot = generate(path, 3).to_dict()
    assert (snapshot["scenario"], snapshot["title"]) == ("mine", "Café")
    assert snapshot["givens"] == {"x": [2], "W1": [[0.5]], "y": [1]}
    assert snapshot["blanks"][-1]["answer"] == "-0.105754"


def test_fixed_numbers_always_generate_and_detect_less():
    report = survey(parse_template(WHOLE.replace("x = [2]", "x = [1]")))
    assert report.variants == 1
    assert "input-dropped" in report.hidden
    assert "gate-dropped" in report.detected


def test_drawn_numbers_are_redrawn_until_they_hide_nothing():
    givens = {"x": {"one_of": [1, 1, 1.5]}, "b1": {"one_of": [0, 0, 0.4]}}
    for seed in range(10):
        problem = neuron(["z1", "delta1", "dW1"], givens=givens, seed=seed)
        assert (problem.givens["x"], problem.givens["b1"]) == ([1.5], [0.4])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"activations": ["sigmod"]}, "activations: 'sigmod' is not known. Did you mean 'sigmoid'"),
        ({"loss": 3}, "loss must be text"),
        ({"decimal": 4}, "Did you mean 'decimals'"),
        ({"ask": ["dw1"]}, "ask: 'dw1' is not a step"),
        ({"ask": ["z2"]}, "there is no layer 2"),
        ({"ask": ["W1_new"]}, "has no eta"),
        ({"ask": ["x"]}, "'x' is given"),
        ({"ask": ["z1", "z1"]}, "twice"),
        ({"givens": {"x": [1, 2]}}, "has 2 inputs, but W1 has 1"),
        ({"givens": {"W1": [[1, 2], [3]]}}, "givens.W1 has rows of different lengths"),
        ({"givens": {"x": {"between": [3, 1]}}}, r"givens.x.between must be \[lowest, highest\]"),
        ({"givens": {"x": {"between": [0, 1], "size": 99}}}, "size must be a whole number"),
        (
            {
                "loss": "binary_cross_entropy",
                "ask": ["da1"],
                "givens": {"W1": {"one_of": [-6, -7]}},
            },
            "da1 needs more than 4 decimals",
        ),
        ({"require": ["z1 > 5"]}, "'z1 > 5' does not hold"),
        ({"require": ["q > 5"]}, "'q' is not a value or a step"),
        ({"require": ["z1 ^ 2"]}, r"Write a power as \*\*"),
        ({"require": ["open('x')"]}, "'open' is not one of"),
        ({"require": ["z1.__class__"]}, "is not allowed"),
        ({"story": "$\frac{1}{2} \times 3$"}, "story holds a control character. Put text"),
        ({"story": r"{{ '\0' }}"}, "write each backslash in its text twice"),
        ({"story": "{{ 1/0 }}"}, "story: '1/0' is not a finite number"),
        ({"story": "{{ x }}" * 201}, "200 times"),
        ({"story": "{{ nudged_loss(W1) }}"}, r"write nudged_loss\(given"),
        ({"title": "t" * 201}, "title must have from 1 to 200"),
        ({"givens": {"b1": "[]"}}, "a list has from 1 to 8 entries"),
        ({"givens": {"ask": ["z1"]}}, r"put `ask` above \[givens\]"),
        ({"blanks": {"z1": {"hint": "Multiply."}}}, "blanks.z1 is never asked"),
        ({"plant_bug": ["dW1", "a1"]}, "list dW1 once, after the steps that it reads"),
        ({"story": "{{ 'a' * 9 }}"}, "text cannot be calculated with"),
        ({"loss": "cross_entropy", "activations": ["tanh"], "givens": {"x": [-2]}}, "not a finite"),
    ],
)
def test_an_error_names_its_key(changes, message):
    with pytest.raises(TemplateError, match=message):
        neuron(**{"ask": ["loss"], **changes})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("y = [1]", "y = [1]\neta = -0.1", "eta must be above 0"),
        ("y = [1]", "y = [1]\n[forecast]\nquestion = 'Up?'\n" + SAME_TWICE, "read the same"),
    ],
)
def test_a_survey_refuses_what_no_author_means(old, new, message):
    with pytest.raises(TemplateError, match=message):
        survey(parse_template(WHOLE.replace(old, new)))


def test_a_survey_refuses_a_target_that_is_no_probability():
    source = WHOLE.replace("half_squared_error", "binary_cross_entropy").replace("[1]", "[5]")
    with pytest.raises(TemplateError, match="needs y to lie from 0 to 1"):
        survey(parse_template(source))


def test_numbers_that_break_an_expression_never_reach_a_student():
    givens = {"x": {"between": [0.1, 3]}}
    problems = [neuron(["z1"], givens=givens, story="{{ 1/(x-2) }}", seed=n) for n in range(150)]
    drawn = {problem.givens["x"][0] for problem in problems}
    assert len(drawn) > 20
    assert 2 not in drawn


def test_broken_toml_names_its_line():
    with pytest.raises(TemplateError, match="line 3"):
        parse_template(WHOLE.replace('"half_squared_error"', "half"))


def test_an_unknown_scenario_suggests_a_known_one():
    with pytest.raises(TemplateError, match="Did you mean 'two-layer'"):
        generate("two-layers")


def test_an_oversized_template_is_refused():
    with pytest.raises(TemplateError, match="40,000 characters"):
        parse_template(WHOLE + "#" * 40_000)


def test_the_loss_may_be_left_out():
    givens = {"z1": [5, -2], "da1": [0.3, -0.4]}
    assert problem_from(activations=["relu"], ask=["delta1"], givens=givens).loss is None


def places(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


ODD_VALUES = [0, -1, 2.5, 10**9, True, "", "z1", "W1 @ W1", "1/0", "{{ x }}", [], [[]], ["x"], {}]


@given(st.sampled_from(["transpose-shapes", "softmax-escapes", "matrix-formula"]), st.data())
@settings(max_examples=80, derandomize=True, deadline=None)
def test_a_careless_edit_gives_a_problem_or_a_template_error(scenario, data):
    template = tomllib.loads(load_template(scenario).source)
    spots = list(places(template))
    node, key = spots[data.draw(st.integers(0, len(spots) - 1))]
    node[key] = data.draw(st.sampled_from(ODD_VALUES))
    with contextlib.suppress(TemplateError):
        assert survey(parse_template(toml(template))).variants >= 1
