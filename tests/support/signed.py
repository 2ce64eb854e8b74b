"""Small networks of every kind, some with negative weights."""

import numpy as np
from hypothesis import strategies as st
from networks import small_multiplexes

import gcfm


@st.composite
def signed_multiplexes(draw):
    rng, layers = np.random.default_rng(draw(st.integers(0, 99))), []
    for matrix in draw(small_multiplexes()):
        hostile = np.triu(rng.random(matrix.shape) < draw(st.sampled_from([0, 0, 0.4, 1])))
        layers.append(np.where(hostile | hostile.T, -matrix, matrix))
    return gcfm.read(layers)
