"""The estimators for raw tables: an ensemble of small networks, and its recipe."""
