"""Classical algorithms on plain arrays: k-means, eigenvectors, the Leiden method, and votes among partitions."""
