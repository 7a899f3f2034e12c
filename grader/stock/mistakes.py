"""Stock mistakes: the ones that recur from course to course, each with its hint and credit.

A `mistakes.py` says only where one lies, and what it changes in the solution.

Example:
    from grader.stock import mistakes

    MISTAKES = [mistakes.sum_for_mean("loss", {"np.mean": "np.sum"})]
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

from msgspec import Struct

from grader.errors import AssignmentError
from grader.rubric.edits import Mistake

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Overrides(TypedDict, total=False):
    """The options of `Mistake` that may take the place of a stock mistake's own."""

    name: str
    hint: str
    credit: float | None
    works_on: Callable[..., tuple[Any, ...]] | None


class StockMistake(Struct, frozen=True):
    """A mistake that is not yet tied to a solution. A course may define its own.

    Example:
        biased = StockMistake("over-n", 0.5, "You divide by n. An unbiased variance has n - 1.")
        MISTAKES = [biased("variance", {"ddof=1": "ddof=0"})]
    """

    name: str
    credit: float | None
    hint: str
    works_on: Callable[..., tuple[Any, ...]] | None = None

    def __call__(
        self,
        targets: str | Sequence[str],
        change: Mapping[str, str],
        **overrides: Unpack[Overrides],
    ) -> Mistake:
        """This mistake in `targets`, where `change` makes it.

        Example:
            mistakes.log_base_2("entropy", {"np.log(": "np.log2("}, credit=0.75)
        """
        if not isinstance(change, Mapping):
            raise AssignmentError(f'{self.name} takes a target and a change: `{{"old": "new"}}`')
        if unknown := set(overrides) - set(Overrides.__annotations__):
            raise AssignmentError(f"a stock mistake has no option {min(unknown)!r}")
        own = Overrides(name=self.name, hint=self.hint, credit=self.credit, works_on=self.works_on)
        return Mistake(targets, change=change, **(own | overrides))


# Losses and scores

sum_for_mean = StockMistake(
    "sum-for-mean", 0.5, "You sum over the examples. In this homework the loss is their mean."
)
mean_for_sum = StockMistake(
    "mean-for-sum", 0.5, "You average over the examples. In this homework the loss is their sum."
)
log_base_2 = StockMistake(
    "log-base-2", 0.5, "Your logarithms are in base 2. This homework's are natural."
)
percentage = StockMistake(
    "percentage", 0.5, "You give a percentage. It should be a fraction, from 0 to 1."
)
error_rate = StockMistake(
    "error-rate", 0.25, "This is the share of examples that are classified wrongly."
)
no_second_term = StockMistake(
    "no-second-term",
    0.25,
    "Examples with target 0 add nothing to your cross-entropy. What should they add?",
)
classes_swapped = StockMistake(
    "classes-swapped", 0.25, "You take the probability of target 0 for that of target 1."
)

# Linear models

no_sigmoid = StockMistake(
    "no-sigmoid",
    0.0,
    "These are logits, which can be any number. What turns a logit into a probability?",
)
bias_first = StockMistake(
    "bias-first",
    0.5,
    "You treat the first weight as the bias. In this homework the bias is the last one.",
)
bias_last = StockMistake(
    "bias-last",
    0.5,
    "You treat the last weight as the bias. In this homework the bias is the first one.",
)
bias_left_out = StockMistake(
    "bias-left-out", 0.25, "The bias plays no part in your predictions. Each one includes it."
)
# Such code only ever raises an error, so give this one `works_on`.
ones_column_expected = StockMistake(
    "ones-column-expected",
    0.25,
    "Your code needs one weight for each column of the data. But the data has no column of ones: "
    "the weights have one more entry, the bias, and your code must allow for it.",
)

# Gradients and steps

errors_reversed = StockMistake(
    "errors-reversed",
    0.5,
    "The data's part of your gradient has the wrong sign. "
    "Which comes first in the difference: the target or the prediction?",
)
sum_for_mean_in_gradient = StockMistake(
    "sum-for-mean-in-gradient",
    0.5,
    "Your gradient sums over the examples. The loss is a mean, so its gradient is a mean too.",
)
bias_gradient_zero = StockMistake(
    "bias-gradient-zero",
    0.25,
    "The bias's entry of your gradient is 0, but the bias does affect the predictions.",
)
bias_gradient_first = StockMistake(
    "bias-gradient-first",
    0.25,
    "The bias's entry comes first in your gradient. It belongs last, as in the weights.",
)
bias_gradient_summed = StockMistake(
    "bias-gradient-summed",
    0.5,
    "The bias's entry of your gradient is a sum over the examples, and the others are means.",
)
bias_gradient_averaged = StockMistake(
    "bias-gradient-averaged",
    0.5,
    "The bias's entry of your gradient is a mean over the examples, and the others are sums.",
)
ascent = StockMistake(
    "ascent",
    0.25,
    "The gradient points to where the loss rises fastest, and the loss is to be minimised.",
)
trains_on_validation = StockMistake(
    "trains-on-validation",
    0.0,
    "Results on the validation set say something about new examples only if its own examples "
    "play no part in the gradient.",
)

# Penalties on the weights

no_penalty = StockMistake(
    "no-penalty", 0.25, "The penalty on the weights plays no part in your result."
)
penalty_not_in_loss = StockMistake(
    "penalty-not-in-loss",
    0.25,
    "Your gradient has the penalty and your loss does not. It belongs in both.",
)
penalty_not_in_gradient = StockMistake(
    "penalty-not-in-gradient",
    0.25,
    "Your loss has the penalty and your gradient does not. It is the gradient of the whole loss.",
)
penalty_subtracted = StockMistake(
    "penalty-subtracted", 0.5, "Your penalty rewards large weights. It should make the loss larger."
)
penalty_subtracted_in_gradient = StockMistake(
    "penalty-subtracted-in-gradient",
    0.5,
    "In your gradient the penalty has the wrong sign, so descent would make the weights grow.",
)
penalty_doubled = StockMistake(
    "penalty-doubled", 0.5, "Your penalty is twice too large. Look again at its factor."
)
penalty_doubled_in_loss = StockMistake(
    "penalty-doubled-in-loss",
    0.5,
    "The penalty in your loss is twice too large. Look again at its factor.",
)
penalty_averaged = StockMistake(
    "penalty-averaged",
    0.5,
    "You divide the penalty by the number of examples too. Only the data's term is averaged.",
)
precision_as_variance = StockMistake(
    "precision-as-variance",
    0.5,
    "You treat the prior's parameter as its variance. It is the inverse of the variance.",
)
bias_penalised = StockMistake(
    "bias-penalised", 0.5, "Your penalty includes the bias. Only the other weights are penalised."
)
bias_penalised_in_loss = StockMistake(
    "bias-penalised-in-loss",
    0.25,
    "The penalty in your loss includes the bias. Only the other weights are penalised.",
)
bias_penalised_in_gradient = StockMistake(
    "bias-penalised-in-gradient",
    0.25,
    "The bias's entry of your gradient has a penalty term, but the bias is not penalised.",
)

# Nearest neighbours

k_ignored = StockMistake("k-ignored", 0.25, "Only the nearest example votes, whatever k is.")
farthest = StockMistake("farthest", 0.25, "These are the votes of the k farthest examples.")
nearest_left_out = StockMistake(
    "nearest-left-out",
    0.5,
    "You skip the nearest example. A query is not in the training set, so it counts.",
)
