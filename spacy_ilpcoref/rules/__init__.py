"""Rules: functions that add what they know about the mentions of a text to its `Facts`.

Each file registers one rule, just as users register theirs, and importing it here is what makes spaCy know it. The
files do without postponed annotations, since spaCy validates a rule's settings against them.
"""

from .agreement import Agreement
from .aliases import Aliases
from .base import MentionSpans, Rule
from .binding import Binding
from .hints import Hints
from .kb_ids import KbIds
from .names import RecurringNames
from .quotations import Quotations
from .speakers import Speakers

__all__ = [
    "Agreement",
    "Aliases",
    "Binding",
    "Hints",
    "KbIds",
    "MentionSpans",
    "Quotations",
    "RecurringNames",
    "Rule",
    "Speakers",
]
