"""Records, errors, settings, the database and models."""
