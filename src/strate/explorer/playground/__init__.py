"""The view in which a network trains live."""
