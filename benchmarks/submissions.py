"""Synthetic submissions of the six LR_* functions."""

import random
import shutil
from pathlib import Path

ROOT = Path(__file__).parents[1]
FILE = "logistic_regression.py"
SOLUTION = (ROOT / "reference/cmu10601-hw4" / FILE).read_text()

THREE_WRONG = (ROOT / "examples/cmu10601-hw4" / FILE).read_text()
RIGHT = (
    THREE_WRONG.replace("errors / len(X)", "errors")
    .replace("newObj - oldObj <", "abs(newObj - oldObj) <")
    .replace("wHat > 0.5", "wHat > 0")
)

# None of these hangs, since the peers have no time limit. With {} in it, no two students share it.
MISTAKES = [
    ("X.T @ errors", "X.T @ errors / len(X)"),
    ("X.T @ errors", "X.T @ errors - {} * wHat"),
    ("np.sum(yTrain *", "np.mean(yTrain *"),
    ("np.sum(yTrain *", "{} + np.sum(yTrain *"),
    ("[np.ones(len(X)), X]", "[X, np.ones(len(X))]"),
    ("abs(newObj - oldObj)", "newObj - oldObj"),
    ("wHat > 0", "wHat > 0.5"),
    ("np.sum(yHat != yTest)", "np.sum(yHat != yTest.T)"),
    ("XTrain.shape[1] + 1", "11"),
    ("grad, 0.01", "grad, 0.01 + {} / 100"),
]


def write(folder: Path, source: str) -> Path:
    folder.mkdir(parents=True)
    (folder / FILE).write_text(source)
    return folder


def write_zip(folder: Path, source: str) -> Path:
    return Path(shutil.make_archive(folder, "zip", write(folder, source)))


def write_octave_tar(folder: Path) -> Path:
    """The bundled example, with its two mistakes mended."""
    shutil.copytree(ROOT / "examples/cmu10601-hw4-octave", folder)
    for path in folder.glob("*.m"):
        path.write_text(path.read_text().replace(" / n;", ";").replace("length(X", "rows(X"))
    return Path(shutil.make_archive(folder, "tar", folder))


def write_class(folder: Path, size: int) -> list[Path]:
    """Every file differs, and every third has a mistake."""
    rng, folders = random.Random(size), []
    for number in range(size):
        source = RIGHT
        if number % 3 == 2:
            old, new = rng.choice(MISTAKES)
            assert source.count(old) == 1, old
            source = source.replace(old, new.format(round(rng.uniform(0.1, 0.9), 3)))
        source = source.replace("sigmoid", f"sigmoid_{number}")
        folders.append(write(folder / f"student{number:04}", source))
    return folders
