"""Suites for every other way in which Strate is called, each on a small and a large input."""
