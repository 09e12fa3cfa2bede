"""Instructors' own problem templates, and assignments printed as papers."""
