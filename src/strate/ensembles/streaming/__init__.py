"""The table recipe for rows whose inputs would not fit in memory: they are made as needed."""
