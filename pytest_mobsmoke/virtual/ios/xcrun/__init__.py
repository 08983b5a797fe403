"""A model of Xcode's `xcrun`: a program that steers lab devices through the control port."""
