"""Finding, booting and driving devices."""
