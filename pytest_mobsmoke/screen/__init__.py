"""The UI tree, and selectors over it."""
