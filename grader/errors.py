"""The errors that end a command with one clear line."""


class UsageError(Exception):
    """The call or the submission is unusable. Exit status 2."""


class EmptySubmission(UsageError):
    """Nothing was handed in, as opposed to something that we cannot read."""


class AssignmentError(UsageError):
    """An assignment is written wrongly; the message gives the file and line."""


class GraderError(Exception):
    """Our own fault, which must never cost a student marks. Exit status 1."""


class OutOfTime(Exception):
    """The whole submission's budget is spent."""
