"""The downloads and gradebooks of learning management systems."""
