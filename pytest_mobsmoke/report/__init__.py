"""Terminal, JUnit, JSON and HTML reports, all drawn from one run record."""
