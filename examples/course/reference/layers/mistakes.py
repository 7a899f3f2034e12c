from grader import Mistake

MISTAKES = [
    Mistake(
        "affine_backward",
        "mean-for-sum",
        change={"db = dout.sum(axis=0)": "db = dout.mean(axis=0)"},
        hint="The bias is added to every row, so its gradient is the sum over the rows.",
        credit=0.5,
    ),
    Mistake(
        "batchnorm_forward",
        "sample-variance",
        change={"x.var(axis=0)": "x.var(axis=0, ddof=1)"},
        hint="Divide the variance by n, not by n - 1.",
        credit=0.5,
    ),
    Mistake(
        "batchnorm_forward",
        "running-std",
        change={"(1 - MOMENTUM) * var": "(1 - MOMENTUM) * np.sqrt(var)"},
        hint='`running["var"]` follows the variance, not the standard deviation.',
        credit=0.5,
    ),
    Mistake(
        "batchnorm_backward",
        "constant-statistics",
        change={"scale * (dout - (dbeta + standard * dgamma) / len(dout))": "scale * dout"},
        hint="The batch's mean and variance depend on x too, so gradients flow through them.",
    ),
    Mistake(
        "Adam.step",
        "no-memory",
        change={"self.means[name], self.squares[name] = mean, square": "pass"},
        hint="Keep both moving means for the next step.",
    ),
    Mistake(
        "Adam.step",
        "always-first-step",
        change={"self.steps += 1": "self.steps = 1"},
        hint="The correction depends on how many steps have been taken.",
        credit=0.5,
    ),
]
