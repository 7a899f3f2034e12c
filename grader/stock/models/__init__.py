"""Checks on classifiers, through their predictions or their weights."""
