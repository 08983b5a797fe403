"""The built-in verbs."""
