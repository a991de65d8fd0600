"""From files and built-in names to the arrays that a network trains on."""
