"""The tools. Each turns its arguments into steps of the command table."""
