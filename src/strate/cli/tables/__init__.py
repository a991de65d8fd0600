"""The subcommands, when their data is a table."""
