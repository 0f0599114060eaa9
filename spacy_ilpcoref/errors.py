"""The errors that the package raises. Each message names the cause and the cure."""


class CorefError(ValueError):
    """The base of every error of this package."""


class SettingError(CorefError):
    """A setting or argument has a value that cannot work."""


class ScorerError(CorefError):
    """A scorer is missing, untrained, damaged or made for another language."""


class FormatError(CorefError):
    """A file cannot be read, or a document cannot be written in the chosen format."""


class HintError(CorefError):
    """No clustering obeys all hints and constraints."""


class SolverError(CorefError):
    """HiGHS refused a program."""
