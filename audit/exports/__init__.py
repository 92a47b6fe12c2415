"""Exports of saved answers, one module a format."""
