"""Finds the facts behind each check, by running programs and comparing their tables."""
