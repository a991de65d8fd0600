"""What kernels need and Numba lacks: explicit vectors, structs, atomics, calls by address."""
