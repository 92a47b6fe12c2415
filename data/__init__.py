"""Sample documents and questions."""
