"""NumPy layers in a package, with their gradients written by hand."""

from grader import Assignment, arrays, recipe

hw = Assignment("Layers, forward and backward", given=["nn/state.py"])

images = arrays(x="n h c", w="h*c m", b="m")


@recipe(n=range(3, 12), d=range(2, 6), training=[True, False])
def batches(rng, n, d, training):
    running = {"mean": rng.normal(size=d), "var": rng.uniform(0.5, 2, d)}
    return rng.normal(1, 2, (n, d)), rng.normal(size=d), rng.normal(size=d), running, training


@recipe(n=range(3, 12), d=range(2, 6))
def training_batches(rng, n, d):
    return batches.build(rng, n, d, training=True)


@recipe(steps=range(2, 6), size=[1, 0.001])
def descents(rng, steps, size):
    def like_params(scale):
        return {"w": rng.normal(0, scale, (2, 3)), "b": rng.normal(0, scale, 3)}

    return like_params(1), [like_params(size) for _ in range(steps)]


part = hw.question("1", "The affine layer")
part.matches("affine_forward", images, output="out", points=2)
part.gradient("affine_backward", images, forward="affine_forward", points=3)

part = hw.question("2", "Batch normalisation")
part.matches("batchnorm_forward", batches, output="out", points=3)


@part.compares("batchnorm_forward", batches, points=2)
def running_statistics(code, x, gamma, beta, running, training):
    """The running statistics move in training, and only then."""
    return {"running": code.batchnorm_forward.run(x, gamma, beta, running, training).args[3]}


part.gradient("batchnorm_backward", training_batches, forward="batchnorm_forward", points=5)

part = hw.question("3", "Adam")


@part.compares("Adam.step", descents, points=5, cases=30)
def several_steps(code, params, history):
    """The parameters after several steps."""
    optimiser = code.Adam(0.1)
    for grads in history:
        params = optimiser.step.run(params, grads).args[0]
    return {"params": params}
