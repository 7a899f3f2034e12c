"""The one operation, `Runner.run(program, check, replacing) -> Table`, and the store of tables."""
