"""What features.py times. Its modules need Django to be set up."""
