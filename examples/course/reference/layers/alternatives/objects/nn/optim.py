from collections import defaultdict

from . import state


class MovingMean:
    def __init__(self, decay):
        self.decay, self.total, self.weight = decay, 0.0, 0.0

    def add(self, value):
        self.total = self.decay * self.total + value
        self.weight = self.decay * self.weight + 1
        return self.total / self.weight


class Adam:
    def __init__(self, rate, beta1=0.9, beta2=0.999):
        self.rate = rate
        self.moments = defaultdict(lambda: (MovingMean(beta1), MovingMean(beta2)))

    def step(self, params, grads):
        for name, value in params.items():
            first, second = self.moments[name]
            grad = grads[name]
            value -= self.rate * first.add(grad) / (second.add(grad**2) ** 0.5 + state.EPS)
