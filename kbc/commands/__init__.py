"""A file for each command, named as the command. Each takes a workspace and returns a result."""
