"""Kernels, threads and tensors. Each module here loads numba or PyTorch, so import one only where it is needed."""
