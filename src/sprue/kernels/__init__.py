"""Numba kernels on plain arrays: pose, skin and raster. They trust their arguments; callers check them."""
