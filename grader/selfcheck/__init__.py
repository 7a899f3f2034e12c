"""The students' self-check: the judge, run from a kit on a stored key."""
