"""Quoth answers questions from your own documents, and proves each sentence."""
