"""Records, errors, settings, secrets, deadlines and hook specifications."""
