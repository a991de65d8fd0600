"""The textbook mathematics, in plain NumPy. The compiled engine is tested against it."""
