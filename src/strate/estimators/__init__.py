"""Thin scikit-learn classes over the training loop."""
