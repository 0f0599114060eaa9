"""The prose of WebVTT and SRT files. It reads as a transcript, in which `<v Ilse>` is "Ilse:" on a new line."""

from __future__ import annotations

import re

from .mask import HIDDEN, VOICE, Mask

_TIME = r"(?:\d+:)?\d\d?:\d\d[.,]\d{1,3}"
_TIMING = rf"[ \t]*{_TIME}[ \t]*-->[ \t]*{_TIME}"
_START = re.compile(rf"[\s\ufeff]*(?:WEBVTT\b|(?:\d+[ \t]*(?:\r\n?|\n))?{_TIMING})")
_LINE = re.compile(r"(?<![^\r\n])([^\r\n]*)(?:\r\n?|\n|\Z)")
_CUE = re.compile(rf"\ufeff?{_TIMING}")
_TAG = re.compile(r"<v(?:\.[^\s<>]*)?[ \t]+(?P<voice>[^<>]+)>|</?[A-Za-z\d][^<>]*>|\{\\[^{}]*\}")
_NEW_LINE = re.compile(r"[-–\[(♪♫]|>>|&gt;&gt;|[^:]{1,40}:\s")  # a change of speaker, or a sound


def is_subtitles(text: str) -> bool:
    """Whether a text starts as a WebVTT or SRT file does."""
    return bool(_START.match(text))


def voices(prose: str) -> set[int]:
    """Where the names of voice tags start."""
    return {found.end() for found in re.finditer(f"{VOICE}{HIDDEN}+", prose)}


def read_subtitles(mask: Mask) -> None:
    """Cover headers, notes, the numbers and times of cues, and tags. A sentence may run on through several cues."""
    mask.hide(0, len(mask.text))
    lines = list(_LINE.finditer(mask.text))
    is_timing = [bool(_CUE.match(line[1])) for line in lines] + [False]
    in_cue = False
    for index, line in enumerate(lines):
        is_number = is_timing[index + 1] and line[1].strip().isdecimal()
        if is_timing[index] or is_number or not line[1].strip():
            in_cue = is_timing[index]
        elif in_cue:
            _read_line(mask, *line.span(1))


def _read_line(mask: Mask, start: int, end: int) -> None:
    line = mask.text[start:end]
    mask.put(start - 1, ("\n" if _NEW_LINE.match(_TAG.sub("", line)) else " ") + line)
    for tag in _TAG.finditer(mask.text, start, end):
        mask.hide(*tag.span(), VOICE if tag["voice"] else "")
        if tag["voice"]:
            mask.put(tag.start("voice"), tag["voice"] + ":")
    mask.decode(start, end)
