"""Training and prediction as programs of compiled kernels.

`language` teaches Numba about vectors and structs, `kernels` is written with them, and the
modules here lay kernels out into programs. Numba is imported when the first program is built.
"""
