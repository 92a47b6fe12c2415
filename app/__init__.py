"""The Library, and the thin interfaces over it."""
