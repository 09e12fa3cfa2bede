"""Simulated students, for the sample course and the benchmarks."""
