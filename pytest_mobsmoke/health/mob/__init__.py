"""The health of an app built with Mob, read from its BEAM."""
