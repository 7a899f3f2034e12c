"""Checks on the plots that many homeworks ask for."""
