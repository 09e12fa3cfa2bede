"""People, and the ways they sign in."""
