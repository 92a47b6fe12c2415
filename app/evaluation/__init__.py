"""Measures Quoth against labels."""
