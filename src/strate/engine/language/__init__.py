"""What kernels are written in: Python, with vectors, structs, atomics and calls by address.

These are only declarations, and `lowering` gives them their meaning. So a process that finds the
machine code in the cache does without Numba, which takes a third of a second to start.
"""
