"""The Inspector, which follows one prediction backward, and the reference page."""
