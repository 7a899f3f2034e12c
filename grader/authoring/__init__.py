"""What an instructor does before release: new, stubs, audit and kit."""
