"""Saved answers, reviews and exports."""
