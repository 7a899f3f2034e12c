"""The languages that students write in. `language` has the interface that each offers."""
