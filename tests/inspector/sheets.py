"""Sheets to hand in, worked here without the chain."""

import numpy as np


def all_right(problem):
    return {blank.id: blank.answer for blank in problem.blanks}


def all_doubled(problem):
    numeric = (blank for blank in problem.blanks if blank.step and blank.key)
    doubled = {
        b.id: str((2 * np.reshape(b.key, b.shape) + 0.537).round(5).tolist()) for b in numeric
    }
    return all_right(problem) | doubled


def gate_dropped(problem):
    """For one sigmoid unit under half the squared error: δ = a − y, carried on correctly."""
    error = problem.blank("da1").key[0]
    wrong = {"delta1": f"{error:.4f}", "dW1": f"{error * problem.givens['x'][0]:.4f}"}
    return all_right(problem) | wrong
