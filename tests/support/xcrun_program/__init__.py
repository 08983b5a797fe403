"""The program behind the stand-in `xcrun`. It imports no pytest, so that it starts quickly."""
