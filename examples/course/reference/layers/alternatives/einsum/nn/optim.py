import numpy as np

from .state import EPS


class Adam:
    def __init__(self, rate, beta1=0.9, beta2=0.999):
        self.rate, self.betas, self.history = rate, (beta1, beta2), []

    def step(self, params, grads):
        self.history.insert(0, {name: grad.copy() for name, grad in grads.items()})
        first, second = (beta ** np.arange(len(self.history)) for beta in self.betas)
        for name in params:
            seen = np.array([each[name] for each in self.history])
            mean, square = np.average(seen, 0, first), np.average(seen**2, 0, second)
            params[name] = params[name] - self.rate * mean / (np.sqrt(square) + EPS)
