"""The JSON routes that `quoth serve` offers under /api."""
