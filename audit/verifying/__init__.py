"""Checking a bundle that someone else has sent, with no library."""
