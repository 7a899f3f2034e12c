"""The errors that end a command with one clear line."""


class UsageError(Exception):
    """The call or the submission is unusable. Exit status 2."""


class AssignmentError(UsageError):
    """An assignment is written wrongly; the message gives the file and line."""


class GraderError(Exception):
    """Our own fault, which must never cost a student marks. Exit status 1."""
