SEED = "d397a3f476ec614d427ed6def1802a5e"

EQUIVALENT_MUTANTS = {
    "fit_model: 0.01 -> 0.02": "Any model with a low enough error is right.",
    "fit_model: 1000 -> 1001": "The solver stops long before either.",
}
