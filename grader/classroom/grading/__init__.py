"""Running the judge on many submissions, here or on a cluster."""
