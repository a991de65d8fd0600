"""Timings of Strate beside its peers. `make bench` runs them."""
