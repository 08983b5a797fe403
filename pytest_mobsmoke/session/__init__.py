"""The commands: wait, resolve, act, check."""
