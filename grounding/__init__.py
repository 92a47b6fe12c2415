"""From passages to checked claims."""
