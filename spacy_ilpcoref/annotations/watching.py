"""A memo for what is derived from `doc.spans`, which any edit to a numbered span group empties.

spaCy reports no edits, and comparing every group with an earlier copy would make each look-up as slow as the Doc is
long. So the dict behind `doc.spans`, and the groups in it, give way to subclasses that report their own edits. Both
are saved and copied as the plain ones are, and the memo is never saved.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from spacy.tokens import Doc, SpanGroup


def _group_edit(method: Callable[..., Any]) -> Callable[..., Any]:
    def edit(group: SpanGroup, *arguments: Any, **named: Any) -> Any:
        result = method(group, *arguments, **named)
        if isinstance(groups := group.doc.spans.data, _WatchedGroups):
            groups.memo.clear()
        return result

    return edit


class WatchedGroup(SpanGroup):
    """A span group that empties its Doc's memo when it is edited."""

    append = _group_edit(SpanGroup.append)
    extend = _group_edit(SpanGroup.extend)
    from_bytes = _group_edit(SpanGroup.from_bytes)
    __iadd__ = _group_edit(SpanGroup.__iadd__)  # type: ignore[attr-defined]
    __setitem__ = _group_edit(SpanGroup.__setitem__)  # type: ignore[attr-defined, index]
    __delitem__ = _group_edit(SpanGroup.__delitem__)  # type: ignore[attr-defined]


class _WatchedGroups(dict[str, SpanGroup]):
    """`doc.spans` is a UserDict, which edits its data through these three methods alone."""

    def __init__(self, groups: dict[str, SpanGroup]) -> None:
        super().__init__(groups)
        self.memo: dict[Any, Any] = {}

    def __setitem__(self, key: str, group: SpanGroup) -> None:
        super().__setitem__(key, group)
        self._edited(key)

    def __delitem__(self, key: str) -> None:
        super().__delitem__(key)
        self._edited(key)

    def __ior__(self, other: Any) -> _WatchedGroups:  # type: ignore[override, misc]
        self.update(other)
        self.memo.clear()
        return self

    def _edited(self, key: str) -> None:
        if str(key)[-1:].isdecimal():
            self.memo.clear()


def memo_of(doc: Doc) -> dict[Any, Any]:
    """The Doc's memo. A value must not hold the Doc, or only the garbage collector could free them."""
    plain = doc.spans.data
    if not isinstance(plain, _WatchedGroups):
        doc.spans.data = _WatchedGroups(plain)
        plain.update(dict.fromkeys(plain))  # a loop over `doc.spans` goes on with these keys, and needs no groups
    return doc.spans.data.memo  # type: ignore[attr-defined]


def _references(groups: dict[str, Any], key: str) -> int:
    return sys.getrefcount(groups[key])


_UNSHARED = _references({"": object()}, "")


def watch(doc: Doc, key: str) -> bool:
    """Make a group report its edits, and tell whether it now does.

    A plain group that other code holds cannot be swapped, since that code's edits would no longer reach the Doc.
    """
    groups = doc.spans.data
    if type(groups[key]) is SpanGroup and _references(groups, key) == _UNSHARED:
        plain = groups[key]
        watched = WatchedGroup(doc, name=plain.name)
        attrs, plain.attrs = plain.attrs, {}  # `extend` would copy them
        SpanGroup.extend(watched, plain)
        watched.attrs = attrs
        dict.__setitem__(groups, key, watched)
    return isinstance(groups[key], WatchedGroup)
