"""Sign-in through an OpenID Connect provider, for sites without an LMS."""
