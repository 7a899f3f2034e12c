"""From a result to a student's mark: staff marks, lateness and the class's overview."""
