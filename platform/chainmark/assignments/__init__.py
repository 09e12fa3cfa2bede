"""Homework and quizzes: what is set, for whom, by when, and what it earns."""
