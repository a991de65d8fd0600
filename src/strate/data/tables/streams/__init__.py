"""Tables that are read a piece at a time, because they exceed the budget for data."""
