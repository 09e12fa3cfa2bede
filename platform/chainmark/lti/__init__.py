"""LTI 1.3: launches from an LMS, deep linking, its roster, and scores sent back to it."""
