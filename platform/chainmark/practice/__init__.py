"""Ungraded work on any topic, for as long as the student likes."""
