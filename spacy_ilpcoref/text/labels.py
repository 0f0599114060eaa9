"""The shapes of what may stand before a turn of a transcript: "Ilse:", "[doctor]", "Tom Reyes  00:12" and the like."""

from __future__ import annotations

import re
from typing import NamedTuple

_CLOCK = r"\d\d?:\d\d(?::\d\d)?(?:[.,]\d{1,3})?(?:\s?[AaPp]\.?[Mm]\b\.?)?"
_DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4},?[ T]"
_SECONDS = r"\d{1,5}\.\d{1,3}s?"
_TIME = rf"(?:{_DATE}{_CLOCK}(?:Z|\+\d\d:?\d\d)|(?:{_DATE})?{_CLOCK})(?: ?(?:--?>|[-–]) ?{_CLOCK})?"
_ENCLOSED = rf"(?:{_TIME}|[\w ,.]{{3,30}} {_CLOCK}(?: [A-Z]{{3,4}})?|{_SECONDS} ?(?:--?>|[-–]) ?{_SECONDS})"
_STAMP = rf"(?:\[{_ENCLOSED}\]|\({_TIME}\)|{_TIME})"
_EMOJI = r"[\u2600-\u27bf\u2b50\U0001f000-\U0001faff][\u2600-\u27bf\U0001f000-\U0001faff\ufe0f\u200d]{0,12}"
_WORD = r"[^\W_][\w\u0300-\u036f.'’#-]{0,29}"
_NAME = rf"@?(?P<name>(?=[^\W\d]){_WORD}(?: #?{_WORD}){{0,5}}?)"
_ASIDE = r"(?: ?\([^()\n]{1,120}\)| ?\[[^\[\]\n]{1,40}\]|(?:,| [-–—|]) [^\W\d_a-z][^:\n]{0,80}?)"  # a role, or a manner
_TIMED_ASIDE = r"(?: ?\([^()\n]{1,120}\)|, [^\W\d_a-z][\w-]*(?= [ \t]|\t)| [–—] [^\W\d_a-z]\w* \w+)"  # "— Today at"
_BULLET = r"[-–•] ?|>> ?|[*+] |\d{1,3}[.)] "
_LEAD = rf"[ \t\ufeff\u200e]*(?:{_BULLET})?(?P<before>{_STAMP}[ \t]*(?:[-–—|:][ \t]+)?)?"
_SHAPES = [
    re.compile(_LEAD + shape)
    for shape in (
        rf"{_NAME}{_TIMED_ASIDE}{{0,2}}(?P<after>[ \t]+(?:[-–—|][ \t]+)?{_STAMP})(?: ?:(?!\d)|[ \t]*$)",
        rf"(?(before)|(?!))From +{_NAME}(?: +[Tt]o +[^:\n]{{1,80}})? ?:",  # a meeting program's chat
        rf"(?(before)|(?!)){_NAME}\t(?=\S)",
        rf"(?:~\s?|{_EMOJI} ?)?{_NAME}(?: ?{_EMOJI})?{_ASIDE}{{0,2}} ?[:：](?![:/\\\d=)])",
        rf"(?(before)|(?!))\u202a?(?P<name>\+\d[\d\s()‑-]{{5,20}}\d|{_EMOJI})\u202c?:",  # a chat's unnamed contact
        rf"(?P<bracket>[\[<]){_NAME}:?[\]>](?::|(?=\s|$))",
        r"(?:\d\d?[ \t]+)?(?P<name>[QA])[.:](?=\s)",
    )
]
_UPPERCASE = r"(?P<name>(?:[A-Z]{2,4}\. )?[A-ZÀ-Þ][A-ZÀ-Þ'’-]+(?: [A-ZÀ-Þ\d'’-]+){0,3})"
_BARE_SHAPES = [
    re.compile(rf"[ \t\ufeff]*{shape}")
    for shape in (
        rf"{_UPPERCASE}(?: ?\([^()\n]{{1,40}}\))?(?:\.?$|\.(?= ))",
        rf"{_NAME} [-–—]{{1,2}} [A-Z][\w&]+(?:(?:,| [-–—]{{1,2}})? (?:[A-Z][\w&]+|of|and|&))*$",  # a name and a post
        rf"{_NAME}(?: [-–—]{{1,2}} |\t)",
    )
]
_GIVEN_NAME = re.compile(r", ([^\W\d_a-z][\w-]*)")
_TIME_AND_NAME = re.compile(rf"[ \t]*{_STAMP}[ \t]+(?:[-–—|][ \t]+)?{_NAME}(?<!\.)[ \t]*$")
_NAME_ALONE = re.compile(rf"[ \t]*{_NAME}:?[ \t]*$")
_WORD_ALONE = re.compile(r"[ \t]*(?P<name>[^\W\d_]{2,30})$")
_STAMP_ALONE = re.compile(rf"[ \t]*{_STAMP}[ \t]*$")
_STAMPED = re.compile(rf"[ \t]*{_STAMP}")


class Label(NamedTuple):
    """What has the shape of a speaker's label, in character offsets. "Note:" has it too."""

    start: int  # of the name
    end: int
    name: str
    speech: int  # where the words after it start
    is_timed: bool = False
    is_bracketed: bool = False

    @property
    def is_capitalised(self) -> bool:
        """Whether its first and last words are, as in "Ilse van Dijk", "PhD A" and "Speaker 2"."""
        words = self.name.split()
        return not words[0][0].islower() and not words[-1][0].islower()


def label_at(text: str, start: int, end: int) -> Label | None:
    """The label that opens `text[start:end]`, which is a line or the rest of one."""
    for shape in _SHAPES:
        if found := shape.match(text, start, end):
            parts = found.groupdict()
            is_timed = bool(parts["before"] or parts.get("after"))
            return Label(*found.span("name"), found["name"], found.end(), is_timed, "bracket" in parts)
    return None


def bare_label_at(text: str, start: int, end: int) -> Label | None:
    """A name that opens a line as in plays and notes: "ILSE" alone, "ILSE." or "Ilse - ". Headings look the same."""
    found = next(filter(None, (shape.match(text, start, end) for shape in _BARE_SHAPES)), None)
    return Label(*found.span("name"), found["name"], found.end()) if found else None


def word_alone(text: str, start: int, end: int) -> Label | None:
    """A line of one word, as "Operator" is in the transcript of a call."""
    found = _WORD_ALONE.match(text, start, end)
    return Label(*found.span("name"), found["name"], end) if found else None


def given_name(text: str, label: Label) -> str:
    """The word after the comma in "Reyes, Tom:", if there is one."""
    found = _GIVEN_NAME.match(text, label.end, label.speech) if " " not in label.name else None
    return found[1] if found else ""


def label_above(text: str, line: tuple[int, int], following: tuple[int, int]) -> Label | None:
    """A name with no colon that ends its line: after a time and over the speech, or over a line with a time alone."""
    if (found := _TIME_AND_NAME.match(text, *line)) and not _STAMPED.match(text, *following):
        return Label(*found.span("name"), found["name"], line[1], True)
    if _STAMP_ALONE.match(text, *following) and (found := _NAME_ALONE.match(text, *line)):
        return Label(*found.span("name"), found["name"], following[1], True)
    return None


def has_time(line: str) -> bool:
    """Whether a line starts with a time stamp."""
    return bool(_STAMPED.match(line))
