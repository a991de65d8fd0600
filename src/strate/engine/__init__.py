"""Training and prediction as programs of compiled kernels.

`kernels` is written in `language`, `lowering` has Numba compile them, and the modules here lay
them out into programs.
"""
