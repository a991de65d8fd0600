"""Looking inside a network, and the textbook's constructions. One concept to a file."""
