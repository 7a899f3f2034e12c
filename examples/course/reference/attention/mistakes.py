from grader import Mistake

MISTAKES = [
    Mistake(
        "softmax",
        "overflows",
        change={"scores - scores.amax(dim=-1, keepdim=True)": "scores"},
        hint="Subtract each row's largest score before you exponentiate.",
        credit=0.5,
    ),
    Mistake(
        "attention",
        "unscaled",
        change={" / math.sqrt(q.shape[-1])": ""},
        hint="Divide the scores by the square root of d.",
        credit=0.5,
    ),
    Mistake(
        "attention",
        "masked-with-zero",
        change={"-math.inf": "0.0"},
        hint="A score of 0 still gets weight. Give a masked key a score of -inf.",
    ),
    Mistake(
        "SelfAttention.forward",
        "sees-the-future",
        change={"attention(q, k, v, earlier)": "attention(q, k, v)"},
        hint="Pass a mask, so that no position attends to a later one.",
        credit=0.5,
    ),
    Mistake(
        "SelfAttention.forward",
        "heads-not-moved-back",
        change={"mixed.transpose(1, 2)": "mixed"},
        hint="Move the heads' axis back behind time before you join the heads.",
    ),
    Mistake(
        "train_step",
        "gradients-pile-up",
        change={"optimiser.zero_grad()": "pass"},
        hint="Clear the last step's gradients before `backward`.",
        credit=0.5,
    ),
]
