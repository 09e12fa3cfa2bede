"""Running the site: rate limits, backups, and a student's data."""
