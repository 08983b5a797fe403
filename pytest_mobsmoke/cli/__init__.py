"""The `mobsmoke` command."""
