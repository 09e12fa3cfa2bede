"""Model-labelled formulas. Expected values are written in NumPy, apart from the grammar."""

import numpy as np
import pytest

from grader.reading import Unreadable, read_formula

NAMES = ["a", "y", "z", "w", "x", "b", "w1", "h1", "eta", "delta", "y_hat"]
POINTS = dict(zip(NAMES, np.random.default_rng(3).uniform(0.1, 0.9, (len(NAMES), 6)), strict=True))
a, y, z, w, x, b, w1, h1, eta, delta, y_hat = POINTS.values()
s = 1 / (1 + np.exp(-z))

READINGS = [
    ((a - y) ** 2 / 2, ["1/2(a-y)^2", "1/2 (y - a)²", "-1/2(a-y)(y-a)", "(a-y)^2/2."]),
    (a * (1 - a), [
        "a.(1-a)", "(1-a) . a",
        "a(1-a)", "a (1 - a)", "(1-a)a", "(1-a) a", "(a)(1-a)", "a[1-a]", "a{1-a}", "a·(1−a)",
        "a×(1–a)", "a-a²", "a - a^2", "a - a**2", "a-aa", "a - a^{2}", "a.*(1-a)", "a ⊙ (1-a)",
        "a - a.^2", "𝑎(1−𝑎)", "ａ＊（１－ａ）", "A(1-a)", r"a\left(1-a\right)", r"a\,(1-a)",
        "-a(a-1)", r"a \cdot \big(1-a\big)", "f'(z) = a(1-a)", "σ'(z) = σ(z)(1-σ(z)) = a(1-a)",
        "da/dz=a(1-a)", "a(1-a) = a - a^2", r"\frac{da}{dz} = a(1-a)", "a - np.square(a)",
        "a - pow(a, 2)", "= a(1-a)", "1/4 - (a - 1/2)^2", "0,25 - (a - 0,5)^2", "`a*(1-a)`",
        "a*(1-a);", "a *\n(1-a)",
    ]),
    (s, [
        "σ(z)", "sigmoid(z)", "Sigmoid(z)", "sigma(z)", "sig(z)", "logistic(z)", "σ (z)", "σz",
        r"\sigma(z)", r"\sigma\left(z\right)", r"\operatorname{sigmoid}(z)", r"\text{sigmoid}(z)",
        "torch.sigmoid(z)", "scipy.special.expit(z)", "1/(1+e^-z)", "1/(1+e^(-z))", "1/(1+e**-z)",
        "1/(1+e⁻ᶻ)", "1/(1+exp(-z))", "1/(1+math.exp(-z))", "1./(1+exp(-z))", "1/(1+np.e**(-z))",
        "e^z/(1+e^z)", "e^z/(e^z+1)", "(1+e^-z)^-1", r"\frac{e^z}{1+e^z}", r"\frac1{1+\exp(-z)}",
        "1-σ(-z)", "(1+tanh(z/2))/2", "1/(1+E^-z)", "〖(1+e^(-z))〗^(-1)",
    ]),
    (s * (1 - s), [
        "σ'(z)", "σ′(z)", "σ’(z)", "sigmoid'(z)", r"\sigma'(z)", r"\sigma^{\prime}(z)", "σ(z)σ(-z)",
        r"\sigma^\prime(z)", "sigmoid_prime(z)", "σ(z)-σ²(z)", "σ(z) - σ(z)²", "e^-z/(1+e^-z)^2",
        "e^-z(1+e^-z)^-2", "e^{-z}σ(z)^2", "e^-z σ(z)^2", r"\frac{e^{-z}}{\left(1+e^{-z}\right)^2}",
    ]),
    (1 - np.tanh(z) ** 2, [
        "1-tanh(z)^2", "1-tanh^2(z)", "1-tanh²z", "1 - tanh^2 z", "1-(tanh z)^2", r"1-\tanh^2 z",
        r"1 - \tanh^{2}{\left(z \right)}", "sech^2(z)", "sech(z)²", "1/cosh(z)^2", "1/cosh²(z)",
        "tanh'(z)", "1-np.tanh(z)**2", "(1-tanh z)(1+tanh z)", "4/(e^z+e^-z)^2", "1-tanh(z)tanh(z)",
        r"\operatorname{sech}^2(z)", "4σ'(2z)", "1 - Tanh(z)^2",
    ]),
    (-y * np.log(a) - (1 - y) * np.log(1 - a), [
        "-y ln a - (1-y) ln(1-a)", "-(ylog(a)+(1-y)log(1-a))", r"-[y\log a + (1-y)\log(1-a)]",
        "-ylna-(1-y)ln(1-a)", "-y*np.log(a)-(1-y)*np.log1p(-a)", "-ln(a^y(1-a)^(1-y))",
    ]),
    ((a - y) ** 2 / 2, [
        "½(a-y)²", "(1/2)(a-y)^2", "1/2*(a-y)^2", ".5(a-y)^2", "(a-y)^2/2", r"\frac12(a-y)^2",
        r"\tfrac{1}{2}\left(y-a\right)^{2}", "|a-y|^2/2", "5e-1(a-y)^2", "0,5(a-y)^2",
    ]),
    (w1 - eta * delta * h1, [
        "w1 - eta*delta*h1", "w_1 - eta delta h_1", "w₁ − ηδh₁", "w1-etadeltah1", "w_{1}-h_{1}ηδ",
        r"w_1 - \eta\delta h_1", "w1 = w1 - η δ h1", "w1 ← w1 - ηδh1", "w1_new := w1 - h1δη",
        "w^{(1)} - ηδh^[1]", "W1 - Eta*delta*h1", "w1 - η(δh1)",
    ]),
    (y_hat - y, ["ŷ - y", "y_hat - y", "yhat-y", r"\hat{y} - y", r"\hat y-y", "y\u0302 - y"]),
    (w * x**2, ["wx^2", "wx²", "x^2w", "x²w", "xwx", "w x x"]),
    (np.maximum(0, z - 0.5), ["relu(z-.5)", "max(0,z-0.5)", r"\max\{0, z-0.5\}"]),
    (np.maximum(a, y), ["np.maximum(y, a)", "max(a,y)"]),
    (a * (z > 0.5), ["a(z>0.5)", "a*(0.5 < z)", "a·1[z ≥ 0.5]", "a relu'(z-.5)"]),
    (1.5 * a, ["1,5a", "1½a", "1.5e0a", "15x10^-1*a"]),
    (np.sqrt(a) / 2, ["sqrt(a)/2", "√a/2", r"\frac{\sqrt{a}}{2}", "a^(1/2)/2", "a^0.5/2"]),
    (np.full(6, 1.0), ["1", "a/a", "2^0"]),
]  # fmt: skip

REFUSED = [
    "a(1-a), a=σ(z)", "a(1-a) where a=σ(z)", "a, y = z", "a-y = 0", "1 = a",
    "1/2a", "1/2 a", "3/2(a-y)", "1/a(1-a)", "(a-y)/a(1-a)", "a/wx", "e^2z", "e^-2z",
    "e^-wx", "ln 2a",
    "ln a/b", "tanh z^2", "ln a(1-y)", "tanh^-1(z)", "σ(1-σ)", "σ", "σ''(z)", "a2", "a 2", "(1-a)2",
    "w3", "w_x", "t", "f(z)", "f'(z)", "alpha", "a'", "a-y or y-a", "±(a-y)", "a-y, y-a",
    "a-y; y-a", "a-y\ny-a", "a-y = y-a", "(a, y)", "a-", "*a", "a**", "a^^2", "a*/y", "(a", "a)",
    "a(]", "()", "|a", "exp()", "exp(a, y)", "max(a)", r"\frac{a}", r"\alpha", "a/0", "a*9^9^9^9",
    "a+log(0)", "a =", "a > 0", "a.real", "a.__class__", "lambda a: ", "a if y else z", "a!",
    "2e-z", "a,", "1,250a", "(0<a<1)", "nan",
]  # fmt: skip


@pytest.mark.parametrize(
    ("typed", "values"), [(typed, values) for values, texts in READINGS for typed in texts]
)
def test_reads_the_formula(typed, values):
    np.testing.assert_allclose(read_formula(typed, NAMES).evaluate(POINTS), values, strict=True)


@pytest.mark.parametrize("typed", REFUSED)
def test_refuses(typed):
    with pytest.raises(Unreadable):
        read_formula(typed, NAMES)


@pytest.mark.parametrize("forbidden", ["sigmoid'", "σ′", "sigmoid"])
@pytest.mark.parametrize(
    "typed", ["σ'(z)", "Sigmoid ’(z)", r"\sigma^{\prime}(z)", "sigma_prime(z)", "1*(sig´z)"]
)
def test_every_spelling_of_a_forbidden_function_is_caught(typed, forbidden):
    with pytest.raises(Unreadable, match="without σ′"):
        read_formula(typed, ["z"], [forbidden])


def test_a_forbidden_name_may_still_label_the_answer():
    formula = read_formula("σ'(z) = σ(z)(1-σ(z))", ["z"], ["sigmoid'"])
    np.testing.assert_allclose(formula.evaluate(POINTS), s * (1 - s))


@pytest.mark.parametrize("names", [["a"], ["a", "delta"]])
def test_a_forbidden_variable_is_caught_and_never_offered(names):
    with pytest.raises(Unreadable, match="without delta"):
        read_formula("aδ", names, ["delta"])
    with pytest.raises(Unreadable, match=r"Use a\.$"):
        read_formula("q", names, ["delta"])


def test_case_counts_where_it_tells_names_apart():
    assert read_formula("W - w", ["w", "W"]).evaluate({"w": a, "W": y}) == pytest.approx(y - a)


def test_undefined_points_are_nan_without_a_warning():
    with np.errstate(all="raise"):
        assert np.isnan(read_formula("log(-a)", ["a"]).evaluate(POINTS)).all()


@pytest.mark.parametrize(
    ("typed", "tex"),
    [
        ("1/1+e^-z", r"\frac{1}{1} + e^{-z}"),
        ("a - a + 0", "a - a + 0"),
        ("(1-a)a", r"\left(1 - a\right) \, a"),
        ("-a^2", "-a^{2}"),
        ("(-a)^2", r"\left(-a\right)^{2}"),
        ("a-(y-z)", r"a - \left(y - z\right)"),
        ("w1δ/2", r"\frac{w_{1} \, \delta}{2}"),
        ("2(3)", r"2 \cdot 3"),
        ("tanh^2 z", r"\tanh\left(z\right)^{2}"),
        ("ŷ", r"\hat{y}"),
    ],
)
def test_tex_shows_what_was_typed_unsimplified(typed, tex):
    assert read_formula(typed, NAMES).tex == tex
