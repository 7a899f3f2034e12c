"""The library's constants, and the state that batch normalisation starts from."""

import numpy as np

EPS = 1e-5
MOMENTUM = 0.9


def running_statistics(d):
    """What `batchnorm_forward` takes as `running`, before it has seen any batch."""
    return {"mean": np.zeros(d), "var": np.ones(d)}
