"""Several devices at once, on pytest-xdist: one worker for each device."""
