"""One test on one device: attempts, health and evidence."""
