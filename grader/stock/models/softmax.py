"""Checks on softmax regression that is trained by gradient descent, with an L2 penalty.

The number of steps, the start, the layout of the weights and the scale of the objective are all
the student's choice. So a model is judged by its predictions, on a few points in the plane of three
classes. What a fit of few steps cannot show is left to a person.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from grader.errors import AssignmentError
from grader.figures.checks import series_of
from grader.figures.data import Axes, Series
from grader.judge.running.proxies import Code
from grader.rubric.deferring import may_be_slow
from grader.rubric.parts import BasicPart
from grader.rubric.recipes import recipe
from grader.stock.models.classifiers import Classifier, predicted_classes
from grader.stock.models.weights import largest_weight
from grader.stock.options import StockOptions
from grader.stock.plots.curves import LOSS_WORDS, STEP_WORDS, looks_made_up, require_axis_words
from grader.values.compare import expect
from grader.values.failure import Failure, defer, require
from grader.values.forms import Array

if TYPE_CHECKING:
    from typing_extensions import Unpack

RATE, LARGER_RATE, LARGEST_RATE, TINY_RATE = 0.1, 0.5, 2.0, 1e-12
WEAK, FIRM, STRONG = 0.001, 1.2, 6.0  # penalties
WEIGHT_COUNTS = (3, 6, 9)  # the biases, the slopes, or both
NOT_L2 = "the boundaries are not those that an L2 penalty gives"


class Probed(NamedTuple):
    """Training points, and other points with the classes that every right fit gives them."""

    X: Array
    y: Any
    probes: Array
    right: Any


def _separable() -> Probed:
    """Four points of a common class, one far off, and a lone one between.

    They are symmetric about a slanted axis, and spread alike in every direction, so scaling the
    features changes nothing. The probes lie on that axis.
    """
    turn = np.array([[0.88, 0.48], [-0.48, 0.88]])
    X = np.array([[2.2, 2], [2.2, -2], [2.6, 2], [2.6, -2], [-2, 0], [0.4, 0]])
    y = np.array([2, 2, 2, 2, 0, 1])  # weights that have overflowed predict 0
    return Probed(X @ turn, y, np.outer([2.4, 3.5, -2, -3, 0.4], turn[0]), y[[0, 0, 4, 4, 5]])


def _mingled() -> Probed:
    """No lines separate them, so the loss has one minimum, and two probes tell it from others'."""
    across = [0.8, 0.4, 2.0, -0.4, 1.0, -1.3, -2.0, -0.4, -5.5, 3.5]
    up = [0.8, 1.0, -0.6, 0.9, -2.7, -0.1, 1.1, -0.3, -6.0, -5.5]
    points, labels = np.column_stack([across, up]), np.array([1, 1, 1, 2, 2, 2, 0, 0, 0, 1])
    return Probed(points[:8], labels[:8], points[8:], labels[8:])


SEPARABLE, MINGLED = _separable(), _mingled()
COMMON, DISTANT, LONE = 0, 4, 5  # one of SEPARABLE's points of each class
#: Two of these points differ only in their class, so every fit soon nears a loss of 2 ln 2.
TWINS = np.outer([1, 1, -1, -1], [1.5, 1]), np.array([0, 1, 2, 2])


@recipe()
def separable_points() -> tuple[Any, ...]:
    """`(X, y, probes, classes)`: the six points that `trained` fits, and five to predict.

    Example:
        @part.holds("Softmax.predict", separable_points, points=1)
    """
    return tuple(SEPARABLE)


@recipe()
def _mingled_points() -> tuple[Any, ...]:
    return tuple(MINGLED)


class SoftmaxRegression:
    """`fit(code, rate, penalty, X, y)` gives a fitted model that has `predict`.

    `plot`, with the same arguments, gives the axes of that fit's loss curve. Make both `@shared`,
    so that the checks share their fits. `rate` and `penalty` are the handout's names for those.

    Example:
        @shared
        def fit(code, lr, decay, X, y):
            return fitted(code.Softmax(lr, decay), X, y)

        softmax = SoftmaxRegression(fit, rate="lr", penalty="decay")
        softmax.separates_classes(part, "Softmax.predict", points=2)
    """

    def __init__(
        self,
        fit: Callable[..., Classifier],
        plot: Callable[..., Sequence[Axes]] | None = None,
        *,
        rate: str = "rate",
        penalty: str = "penalty",
    ) -> None:
        self._fit = fit
        self._plot = plot
        self._rate = rate
        self._penalty = penalty

    # The checks.

    def separates_classes(
        self, part: BasicPart, target: str, *, points: float, **options: Unpack[StockOptions]
    ) -> None:
        """Points far from the boundary get the right class, for which it needs biases.

        Example:
            softmax.separates_classes(part, "Softmax.predict", points=2)
        """

        def separates_classes(student: Code, X: Array, y: Any, probes: Array, right: Any) -> None:
            """After a fit, points far from the boundary get the right class."""
            model = self.trained(student)
            found = predicted_classes(model, probes)
            if np.ptp(found) > 0 and not np.array_equal(found, right):
                rays = np.vstack([probes, X, -X])
                is_conical = np.array_equal(
                    predicted_classes(model, rays / 1000), predicted_classes(model, rays * 10)
                )
                message = "A point's class depends only on its direction from the origin."
                require(not is_conical, message)
            message = "Points far from the boundary get the wrong class. The fault may be in `fit`."
            expect(found, right, message, name="classes")

        part.holds(target, separable_points, points=points, **options)(separates_classes)

    def maximises_likelihood(
        self, part: BasicPart, target: str, *, points: float, **options: Unpack[StockOptions]
    ) -> None:
        """It minimises the softmax loss, and not another that separates classes too.

        Example:
            softmax.maximises_likelihood(part, "Softmax.fit", points=1)
        """

        def maximises_likelihood(
            student: Code, X: Array, y: Any, probes: Array, right: Any
        ) -> None:
            """Where the classes mingle, it ends at the lowest softmax loss."""
            rate = self._good_rate(student, MINGLED, (LARGER_RATE, LARGEST_RATE))
            found = predicted_classes(self._fit(student, rate, WEAK, X, y), probes)
            if not np.array_equal(found, right) and self._is_short(student, RATE / 2):
                defer("The fit is too short to reach the lowest loss, so a person will read it.")
            message = "These are not the classes at the lowest loss."
            expect(found, right, f"{message} Is your gradient that of the softmax?", name="classes")

        part.holds(target, _mingled_points, points=points, **options)(maximises_likelihood)

    def responds_to_penalty(
        self, part: BasicPart, target: str, *, points: float, **options: Unpack[StockOptions]
    ) -> None:
        """The penalty is used, has the right sign, and is an L2 penalty.

        Example:
            softmax.responds_to_penalty(part, "Softmax.fit", points=1)
        """
        name = self._penalty

        def check(student: Code, X: Array, y: Any, *_: Any) -> None:
            self.require_learning(student)
            growth, flaw = self._effect_of_penalty(student, RATE)
            # Large weights suggest a long fit, which may be slow, and may keep unpenalised biases.
            is_large = (
                largest_weight(student, self._fit(student, RATE, WEAK, X, y), WEIGHT_COUNTS) > 3
            )
            is_doubtful = flaw or growth > (0.4 if is_large else 0.25)
            if is_doubtful and self._is_short(student) and not self._confirms(student, flaw):
                defer(
                    f"The fit takes too few steps to show what `{name}` does, "
                    "so a person will read it."
                )
            require(not flaw, f"With a large `{name}`, {flaw}.")

        check.__name__ = f"responds_to_{name}"
        check.__doc__ = (
            f"A large `{name}` shrinks the weights alike in all directions, "
            "and a lone point loses out."
        )
        part.holds(target, separable_points, points=points, **options)(check)

    def responds_to_rate(
        self, part: BasicPart, target: str, *, points: float, **options: Unpack[StockOptions]
    ) -> None:
        """The learning rate is used.

        Example:
            softmax.responds_to_rate(part, "Softmax.fit", points=1)
        """
        name = self._rate

        def check(student: Code, *_: Any) -> None:
            self.require_learning(student)
            is_deaf = self._always_learns(student, TINY_RATE)
            require(not is_deaf, f"With a tiny `{name}`, it learns as much as with a large one.")

        check.__name__ = f"responds_to_{name}"
        check.__doc__ = f"With a tiny `{name}`, it has no time to learn."
        part.holds(target, separable_points, points=points, **options)(check)

    def shows_loss(
        self, part: BasicPart, target: str, *, points: float, **options: Unpack[StockOptions]
    ) -> None:
        """The plot shows the real negative log-likelihood, summed or averaged.

        Example:
            softmax.shows_loss(part, "Softmax.plot_loss", points=1)
        """
        self._require_plot()

        def shows_loss(student: Code, *_: Any) -> None:
            """The plot shows the negative log-likelihood, which falls during the fit."""
            curves = _curves(self._loss_plot(student, SEPARABLE.X, SEPARABLE.y))
            falls = any(curve.y[-1] < curve.y[0] for curve in curves)
            if not falls and not self.learns(student):
                defer("The loss cannot fall until `fit` learns, so a person will read this.")
            require(curves, "It draws no curve.")
            runs_on = any(np.all(np.diff(curve.x) > 0) for curve in curves)
            require(runs_on, "Iterations should run left to right.")
            is_positive = any(min(curve.y) >= 0 < max(curve.y) for curve in curves)
            require(is_positive, "A negative log-likelihood is positive.")
            require(falls, "The loss does not fall.")
            others = _curves(self._loss_plot(student, *TWINS))
            self._require_lowest_loss(student, curves, others)
            if all(map(looks_made_up, curves, others)):
                defer("The curve's shape does not follow the data, so a person will look at it.")

        part.holds(target, separable_points, points=points, **options)(shows_loss)

    def is_labelled(
        self, part: BasicPart, target: str, *, points: float, **options: Unpack[StockOptions]
    ) -> None:
        """The loss curve's axes are labelled.

        Example:
            softmax.is_labelled(part, "Softmax.plot_loss", points=0.5)
        """
        self._require_plot()

        def is_labelled(student: Code, X: Array, y: Any, *_: Any) -> None:
            """The axes are labelled with the iterations and the loss."""
            require_axis_words(self._loss_plot(student, X, y), STEP_WORDS, LOSS_WORDS)

        part.holds(target, separable_points, points=points, **options)(is_labelled)

    # For use inside other checks.

    def trained(self, code: Code) -> Classifier:
        """The model after a fit on `separable_points`, at a rate that suits it.

        Example:
            expect_row_by_row(softmax.trained(student).predict, probes)
        """
        return self._fit(code, self._good_rate(code), WEAK, SEPARABLE.X, SEPARABLE.y)

    def learns(self, code: Code) -> bool:
        """Whether that model gets all the probes right.

        Example:
            if not softmax.learns(student):
                defer("This needs a model that learns.")
        """
        return np.array_equal(
            predicted_classes(self.trained(code), SEPARABLE.probes), SEPARABLE.right
        )

    def require_learning(self, code: Code) -> None:
        """That model tells the two distant classes apart, which even one without biases can.

        Example:
            softmax.require_learning(student)
        """
        found = predicted_classes(self.trained(code), SEPARABLE.probes[:4])
        message = "It does not learn two distant classes."
        require(np.array_equal(found, SEPARABLE.right[:4]), message)

    # How long a fit is.

    def _good_rate(
        self, code: Code, data: Probed = SEPARABLE, larger: Sequence[float] = (LARGER_RATE,)
    ) -> float:
        """A fit of few steps needs larger ones."""

        def is_good(rate: float) -> bool:
            return self._is_right(code, rate, WEAK, data)

        if is_good(RATE):
            return RATE
        with may_be_slow():
            return next(filter(is_good, larger), RATE)

    def _is_right(self, code: Code, rate: float, penalty: float, data: Probed) -> bool:
        model = self._fit(code, rate, penalty, data.X, data.y)
        return np.array_equal(predicted_classes(model, data.probes), data.right)

    def _always_learns(self, code: Code, rate: float) -> bool:
        """A random start can be right by luck, but not for all three numberings of the classes."""
        X, y, probes, right = SEPARABLE
        renamed = (Probed(X, (y + k) % 3, probes, (right + k) % 3) for k in range(3))
        with may_be_slow():  # with a tiny rate, a loop that runs until it converges has no end
            return all(self._is_right(code, rate, WEAK, data) for data in renamed)

    def _is_short(self, code: Code, rate: float = 0.02) -> bool:
        """Whether it learns, but in so few steps that its start may still show."""
        if self._good_rate(code) > RATE:
            return True
        return self.learns(code) and not self._always_learns(code, rate)

    # The penalty.

    def _effect_of_penalty(self, code: Code, rate: float) -> tuple[float, str | None]:
        """The share of the weights that a strong penalty leaves, and the flaw in that fit."""
        X, y, probes, _ = SEPARABLE
        with may_be_slow():
            model = self._fit(code, rate / 5, STRONG, X, y)
        along = 200 * probes[0]
        across = 3 * along[::-1] * [1, -1]
        distant = [end + side for end in (along, -along) for side in (0, across, -across)]
        lone, *found = predicted_classes(model, np.vstack([X[LONE], *distant]))
        # Weights that run away can predict just as small ones do.
        size = largest_weight(code, model, WEIGHT_COUNTS)
        usual_size = largest_weight(code, self._fit(code, rate, WEAK, X, y), WEIGHT_COUNTS)
        growth = size / usual_size if usual_size else np.inf
        if not (any([lone, *found]) and growth < 1.25):
            return growth, "the weights run away"
        fits_lone = lone == y[LONE]
        if growth > 0.25 and not fits_lone:  # the smaller steps may be what held it back
            with may_be_slow():
                fits_lone = all(self._is_right(code, rate, p, SEPARABLE) for p in (FIRM, STRONG))
        if fits_lone:
            return growth, "it still fits a lone point"
        return growth, None if found == [*[y[COMMON]] * 3, *[y[DISTANT]] * 3] else NOT_L2

    def _confirms(self, code: Code, flaw: str | None) -> bool:
        """A short fit ends near its start, so it is judged only if larger steps show the same."""
        is_same = False
        with suppress(Failure):
            is_same = self._effect_of_penalty(code, LARGER_RATE)[1] == flaw
        return is_same and flaw != NOT_L2 and (not flaw or self._always_learns(code, RATE))

    # The loss curve.

    def _require_plot(self) -> None:
        if self._plot is None:
            raise AssignmentError("to check the loss curve, give `SoftmaxRegression` its `plot`")

    def _loss_plot(self, code: Code, X: Array, y: Any) -> Sequence[Axes]:
        assert self._plot is not None
        try:
            rate = self._good_rate(code)
        except Failure:
            defer("This needs a `fit` and a `predict` that run, so a person will read it.")
        with may_be_slow():  # it may make fits of its own
            plots = self._plot(code, rate, WEAK, X, y)
        if not plots:
            defer("It draws nothing itself, so a person will see whether `fit` draws the loss.")
        return plots

    def _require_lowest_loss(self, code: Code, curves: list[Series], others: list[Series]) -> None:
        """One of the `others`, which are for the twins, ends at their lowest loss."""
        # The loss may be summed, or averaged over the 4 points or over their 12 one-hot entries.
        ends = np.outer([c.y[-1] for c in others if c.y != curves[-1].y], [1, 4, 12]) / np.log(4)
        excess = ends[ends > 0.99].min(initial=np.inf) - 1
        if excess > 0.15:
            is_noisy = np.mean(np.diff(curves[0].y) > 0) > 0.2  # as one point's loss at a time is
            is_unsure = excess < 0.4 or is_noisy or len(curves) > 1 or not self.learns(code)
            message = "The curve does not end at the negative log-likelihood of your fit."
            require(is_unsure or self._is_short(code), message)
            defer("The curve does not end at the lowest loss, so a person will see what it shows.")


def _curves(plots: Sequence[Axes]) -> list[Series]:
    return [curve for curve in series_of(plots) if len(curve.y) > 2]
