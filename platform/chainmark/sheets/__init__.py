"""A student's problem, the sheets they hand in, and the page where both happen."""
