"""Octave, which may stand in for the Python files that an assignment names."""
