"""What an assignment is: questions, checks, input recipes and comparison."""
