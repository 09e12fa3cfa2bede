import numpy as np

from chainmark.inspector.reference import reference


def test_the_plots_of_delta_match_the_textbook():
    (_, squared), (_, entropy) = reference()["errors"]
    for target in (0, 1):
        a = squared.curves[target].xs
        np.testing.assert_allclose(
            squared.curves[target].ys, (a - target) * a * (1 - a), atol=1e-12
        )
        np.testing.assert_allclose(entropy.curves[target].ys, a - target)


def test_each_gate_is_the_slope_of_its_curve():
    for entry in reference()["activations"]:
        values, slopes = entry.plot.curves
        smooth = (np.abs(values.xs) > 0.15) & (np.abs(values.xs) < 3.9)
        measured = np.gradient(values.ys, values.xs)
        np.testing.assert_allclose(slopes.ys[smooth], measured[smooth], atol=0.005)
