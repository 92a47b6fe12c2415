"""Documents, their versions, and search over them."""
