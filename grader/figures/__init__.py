"""Plots: what a worker reads from matplotlib, and what a check can ask of that."""
