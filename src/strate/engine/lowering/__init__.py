"""The kernels' language, taught to Numba. Only a process that has to compile imports this."""
