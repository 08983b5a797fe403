"""Mobile smoke tests in pytest."""
