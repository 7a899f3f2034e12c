"""Optimisers."""

import numpy as np

from nn.state import EPS


class Adam:
    """Adam, for a dict of named parameters."""

    def __init__(self, rate, beta1=0.9, beta2=0.999):
        self.rate = rate
        self.beta1 = beta1
        self.beta2 = beta2
        self.steps = 0
        self.means = {}  # of each parameter's gradients, by its name
        self.squares = {}  # the means of their squares

    def step(self, params, grads):
        """Update every entry of the dict `params` by its gradient in `grads`. Return nothing.

        Both moving means start at zero, and are corrected for that. Add EPS after the square root.
        """
        raise NotImplementedError("Adam.step (question 3) is not implemented")
