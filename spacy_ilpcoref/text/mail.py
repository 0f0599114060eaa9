"""Who writes to whom in e-mails and letters, from headers, greetings, signatures and quoted replies."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ..lang import LanguageData
from ..lang.speech import speech_of
from ..lang.titles import read_name
from .lines import Layout, Line
from .turns import Named, Turn, person_key

_FIELD = re.compile(r"\s*([\w-]+) ?:[ \t]*")
_WORD = r"[^\W\d_][\w\u0300-\u036f'’.-]{0,29}"
_NAME = re.compile(rf"{_WORD}(?: {_WORD}){{0,4}}")
_MAILBOX = re.compile(
    rf"""(?:["']?(?P<name>{_WORD}(?:,? {_WORD}){{0,5}})["']?)?\s*(?:\([^()@]*\)\s*)?"""
    r"(?:[<\[(]?(?:mailto:)?(?P<address>[\w.+'-]{1,64}@[\w.-]+|\ufffc)[>\])]?)?;?"
)
_TRAILING = re.compile(rf"[.?!] (?:(?P<dash>[-–—~] ?)|(?P<closing>[\w ]+), )(?P<name>{_NAME.pattern})(?<!\.)$")
_DAY_END = r"(?<![:\d]\d)\d(?:st|nd|rd|th)? [^\W\d]+,|\d(?:st|nd|rd|th),|day,"
_TIME_END = r"\d(?:\s?[AaPp]\.?[Mm]\.?)?(?: \(?(?:[A-Z]{1,2}[SD]T|[CEW]ET|GMT|UTC))?"
_BEFORE_AUTHOR = re.compile(rf".*(?:{_DAY_END}|{_TIME_END})\)?,?\s+")
_LONGEST_NOTE = 2000  # the characters that a signature answers for, where nothing shows where its letter starts


@dataclass(eq=False)
class _Message:
    """The lines at one depth that one person wrote."""

    author: Named | None = None
    recipient: Named | None = None
    has_start: bool = False  # whether a header, an attribution or a greeting opens it
    is_reply: bool = False
    subject: tuple[int, int] | None = None  # if it says "I" or "you"
    has_own_subject: bool = True  # and not one after "Re:" or "Fwd:"
    answer: _Message | None = None  # the message that quotes it
    is_signed: bool = False
    lines: list[Line] = field(default_factory=list)


def find_messages(layout: Layout, language: LanguageData) -> tuple[list[Turn], list[Named], list[Line]]:
    """A turn for each line of a message, the places where its people are named, and the lines that are no header."""
    reader = _Reader(layout.text, language)
    index = 0
    while index < len(layout.lines):
        index += reader.read(layout.lines[index : index + 12])
    turns = [turn for message in reader.messages for turn in _turns(message)]
    return sorted(turns), reader.names, reader.body


def _turns(message: _Message) -> Iterator[Turn]:
    author, recipient, answer = message.author, message.recipient, message.answer
    if answer and (author or answer.is_reply):  # a reply goes to the one whom it quotes
        author = author or answer.recipient
        is_answered = author and answer.recipient and author.person == answer.recipient.person
        recipient = recipient or (answer.author if is_answered else None)
    if author or recipient or (answer and answer.author):
        people = (author.person if author else "", recipient.person if recipient else "")
        yield from (Turn(line.start, line.end, *people) for line in message.lines)
        if message.subject:
            yield Turn(*message.subject, *(people if message.has_own_subject else ("", "")))


class _Reader:
    """Goes through the lines once, with the message that is open at each depth of quoting."""

    def __init__(self, text: str, language: LanguageData) -> None:
        self._text, self._language, self._speech = text, language, speech_of(language)
        self._open: dict[int, _Message] = {}
        self.messages: list[_Message] = []
        self.names: list[Named] = []
        self.body: list[Line] = []

    def read(self, lines: Sequence[Line]) -> int:
        """Read the first of these lines, and those that belong with it. Returns how many."""
        if count := self._header(lines) or self._attribution(lines):
            return count
        line = lines[0]
        message = self._open.get(line.depth) or self._begin(line.depth)
        if line.is_new and (not message.lines or message.is_signed or not message.has_start):
            message = self._greeting(line, message)
        is_last = len(lines) == 1 or lines[1].depth != line.depth
        if message.lines and not message.is_signed and line.is_new:
            self._signature(lines, message, is_last=is_last)
        if is_last and message.has_start and not message.is_signed:
            self._trailing_signature(line, message)
        if not message.is_signed or message.lines[-1].paragraph + 2 >= line.paragraph:  # a postscript still counts
            message.lines += [line] if not message.is_signed or re.match(r"P\.? ?P?\.?S\b", line.text) else []
        self.body.append(line)
        return 1

    def _begin(self, depth: int) -> _Message:
        message = _Message(answer=self._open.get(depth - 1))
        self._open = {level: other for level, other in self._open.items() if level < depth} | {depth: message}
        self.messages.append(message)
        return message

    def _header(self, lines: Sequence[Line]) -> int:
        """Two or more fields in a row, of which one names the author."""
        values: dict[str, tuple[int, int]] = {}
        count, kind = 0, ""
        for line in lines:
            found = _FIELD.match(line.text)
            if found and found[1].lower() in self._speech.fields and line.depth == lines[0].depth:
                if (kind := self._speech.fields[found[1].lower()]) in values and kind != "other":
                    break
                values[kind] = (line.start + found.end(), line.end)
            elif kind and line.text[0].isspace() and line.paragraph == lines[count - 1].paragraph:  # a folded field
                values[kind] = (values[kind][0], line.end)
            else:
                break
            count += 1
        if "author" not in values or count < 2:
            return 0
        message = self._begin(lines[0].depth)
        message.has_start, message.author = True, self._mailbox(*values["author"], is_one=True)
        is_inverted = (
            message.author is not None and "," in self._text[slice(*message.author[:2])]
        )  # then ";" parts people
        message.recipient = self._mailbox(*values["recipient"], is_one=is_inverted) if "recipient" in values else None
        message.is_reply = "subject" in values and bool(self._speech.reply.match(self._text, *values["subject"]))
        subject = self._text[slice(*values.get("subject", (0, 0)))]
        pronouns = filter(None, map(self._language.pronouns.get, re.findall(r"\w+", subject.lower())))
        if any(pronoun.person in ("1", "2") for pronoun in pronouns):
            message.subject, message.has_own_subject = values["subject"], not re.match(r"\w{2,3} ?:", subject)
        return count

    def _attribution(self, lines: Sequence[Line]) -> int:
        """ "On 9 May, Ilse wrote:", which may be wrapped. What follows is hers, with or without marks of quoting."""
        line, is_dated = lines[0], bool(self._speech.dated.match(lines[0].text))
        is_wrapped = is_dated and len(lines) > 2 and lines[1].paragraph == line.paragraph
        for count in (1, 2) if is_wrapped else (1,):
            found = self._speech.wrote.search(self._text, line.start, lines[count - 1].end)
            if found and found.end() == lines[count - 1].end and count < len(lines) and found.end() - line.start < 250:
                break
        else:
            return 0
        is_quoted = lines[count].depth > line.depth
        date = _BEFORE_AUTHOR.match(self._text, line.start, line.end) if is_dated else None
        if not is_quoted and not (date and re.search(r"\d:\d\d|@", self._text[line.start : line.end])):
            return 0
        answer = self._open.get(line.depth)
        message = self._begin(line.depth + is_quoted)
        message.has_start, message.answer = True, answer
        message.author = self._mailbox(date.end() if date else line.start, found.start(), is_one=True)
        return count

    def _mailbox(self, start: int, end: int, *, is_one: bool) -> Named | None:
        """The one person in a field. "Reyes, Tom" is two unless the field `is_one`, or one address follows."""
        found = _MAILBOX.fullmatch(self._text, start, start + len(self._text[start:end].rstrip(" ,>\r\n")))
        if not found or not (found["name"] or found["address"]) or (not found["name"] and "@" not in found["address"]):
            return None
        part = "name" if found["name"] else "address"
        surname, comma, given = found[part].partition(", ")
        is_inverted = bool(comma) and " " not in surname and (is_one or bool(found["address"]))
        if comma and not is_inverted and not is_one:
            return None
        name = f"{given} {surname}" if is_inverted else surname
        if part == "name" and not self._is_name(name, lowercase=len(name.split()) < 3):
            return None
        end = found.end(part) if is_inverted else found.start(part) + len(surname)
        self.names.append(named := Named(found.start(part), end, person_key(name, self._language)))
        return named

    def _is_name(self, name: str, *, lowercase: bool = False) -> bool:
        words = name.split()
        lowers = {word.lower().rstrip(".") for word in words}
        is_closed = lowers & (
            self._speech.groups | self._language.coordinators | self._language.pronouns.keys() - {"u"}
        )
        is_capitalised = not words[0][0].islower() and not words[-1][0].islower()
        is_capitalised &= all(not word[0].islower() or word in self._speech.particles for word in words)
        return not is_closed and (lowercase or is_capitalised)

    def _greeting(self, line: Line, message: _Message) -> _Message:
        """A greeting names the recipient. Where no header has opened a message, it opens one."""
        greeting = self._speech.greeting.match(line.text)
        start = len(line.text) - len(line.text[greeting.end() :].lstrip(" ,")) if greeting else 0
        found = _NAME.match(line.text, start)
        if not found or (greeting and start == greeting.end()):
            return message
        name = found[0].removesuffix(".")
        rest = line.text[start + len(name) :]
        is_first = not message.lines
        is_greeting = rest in ("", ",", ":", "!") or (is_first and rest.startswith((",", "!", ".", " -", " –", " —")))
        if not greeting:  # "Tom," alone
            is_greeting = is_first and message.has_start and rest == "," and not self._speech.closing.fullmatch(name)
        if not is_greeting:
            return message
        if message.lines:
            message = self._begin(line.depth)
        message.has_start = True
        if self._is_name(name, lowercase=message.recipient is not None and " " not in name):
            message.recipient = self._named(line.start + start, name, message.recipient)
        return message

    def _signature(self, lines: Sequence[Line], message: _Message, *, is_last: bool) -> None:
        """A name after a closing formula or a dash, or on a line of its own if it is the author's or comes last."""
        line = lines[0]
        closing = self._speech.closing.match(line.text)
        is_closing = line.text == "--" or (closing and not line.text[closing.end() :].strip(" ,.!"))
        if is_closing and len(lines) > 1 and lines[1].depth == line.depth:
            line, start = lines[1], 0
        else:
            is_closing, start = False, closing.end() if closing else 0
        start = len(line.text) - len(line.text[start:].lstrip(" ,-–—~"))
        found = _NAME.match(line.text, start)
        if not found or not re.match(r"$|\s*[,|(–—-]", line.text[found.end() :]):
            return
        name = found[0].removesuffix(".")
        is_author = message.author is not None and self._is_same(name, message.author)
        is_recipient = message.recipient is not None and self._is_same(name, message.recipient)
        if not is_closing:
            before = message.lines[-1].text
            is_dashed = line.text[0] in "-–—~" and before[0] not in "-–—"
            is_bare = not start and found[0] == name and before[-1] in ",.!?" and not message.author
            is_bare &= len(name.split()) <= 3 and self._speech.headings.isdisjoint(name.lower().split())
            is_marked = message.has_start and is_last and not is_recipient and bool(closing or is_dashed or is_bare)
            if found.end() < len(line.text) or not (is_author or is_marked):
                return
        if not self._is_name(name, lowercase=is_author):
            return
        if message.has_start or line.start - message.lines[0].start < _LONGEST_NOTE:
            message.author, message.is_signed = self._named(line.start + start, name, message.author), True

    def _trailing_signature(self, line: Line, message: _Message) -> None:
        """A short note may end "Thanks, Ilse" or "- Ilse" on the line of its last sentence."""
        found = _TRAILING.search(line.text, max(len(line.text) - 100, 0))
        if not found or not (found["dash"] or self._speech.closing.fullmatch(found["closing"])):
            return
        name = found["name"]
        if self._is_name(name) and not (message.recipient and self._is_same(name, message.recipient)):
            message.author = self._named(line.start + found.start("name"), name, message.author)

    def _named(self, start: int, name: str, known: Named | None) -> Named:
        """A name in the body. It is the person of the header if it can be, and else the better of the two."""
        is_known = known is not None and "@" not in known.person and self._is_same(name, known)
        person = known.person if known and is_known else person_key(name, self._language)
        if known in self.names[-4:] and not is_known:  # the two may still be one, as "Bob" and "Robert" are
            self.names.remove(known)
        self.names.append(named := Named(start, start + len(name), person))
        return named

    def _is_same(self, name: str, known: Named) -> bool:
        """Whether each word of a name, titles apart, starts a word of the other, as in "Ros" for "Rosalind Holt"."""
        words = read_name(person_key(name, self._language), self._language).words
        others = known.person.partition("@")[0].split()
        return bool(words) and all(any(other.startswith(word) for other in others) for word in words)
