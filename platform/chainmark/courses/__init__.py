"""Courses, their people and their rosters."""
