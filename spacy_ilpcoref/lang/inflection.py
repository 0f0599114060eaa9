"""The forms that a name and its verb take in place of a pronoun, by the `rewriting` part of a language file."""

from __future__ import annotations

import re
from functools import cached_property

from spacy.tokens import Doc, Span

from .data import LanguageData
from .naming import Name, is_common_word, starts_sentence
from .phrases import guess_head
from .spelling import plain


class Inflector:
    """Answers the questions of grammar that come up in rewriting one Doc. Offsets count its tokens."""

    def __init__(self, doc: Doc, language: LanguageData) -> None:
        self.doc, self.language, self.rules = doc, language, language.data.get("rewriting", {})

    def word(self, index: int, step: int = 1) -> str:
        """The word at an index in lowercase, passing over white space in the direction of `step`."""
        while 0 <= index < len(self.doc):
            if word := plain(self.doc[index].lower_):
                return word
            index += step
        return ""

    @cached_property
    def _vocabulary(self) -> set[int]:
        return set(self.doc.to_array("ORTH").tolist())

    def _is_seen_lowercase(self, span: Span) -> bool:
        """Without a tagger, a sentence's first word is ordinary if the text also has it in lowercase."""
        first = span[0]
        in_name = len(span) > 1 and span[1].text[0].isupper()
        return (
            not first.pos_
            and first.is_title
            and not in_name
            and starts_sentence(self.doc, first.i)
            and first.lower in self._vocabulary
        )

    def is_plural(self, name: Name) -> bool | None:
        """None where the words do not tell, as for "the staff"."""
        assert name.span is not None
        words = [word for token in name.span if (word := plain(token.lower_))]
        head = guess_head(words, 0, len(words), self.language)
        if "".join(words[head + 1 : head + 2]) in {",", *self.language.coordinators}:
            return True
        if words[head] in self.rules.get("singulars", "").split():
            return None
        if words[head] in self.rules.get("plurals", "").split():
            return True
        if re.search(self.rules.get("plural_ending", "$^"), words[head]):
            return None if name.proper else True
        return False if name.proper or words[0] in self.rules.get("singular_words", "").split() else None

    @cached_property
    def _apostrophe(self) -> str:
        return "’" if "’" in self.doc.text else "'"

    def possessive(self, text: str, plural: bool | None) -> str:
        """The possessive of a name, with the kind of apostrophe that the text has."""
        forms = self.rules.get("possessive", {})
        form = forms.get(f"plural in {text[-1]}" if plural else "") or forms.get("other", "{}")
        return form.replace("'", self._apostrophe).format(text)

    def clitic(self, index: int, limit: int) -> str:
        """The contracted verb at this token, as in "she's", or nothing."""
        attached = index < limit and not self.doc[index - 1].whitespace_
        word = plain(self.doc[index].lower_) if attached else ""
        return word if word in self.rules.get("contractions", {}) else ""

    def verb(self, index: int, limit: int, plural: bool | None) -> str | None:
        """What takes the place of the next token: a contraction in full, or an auxiliary in the name's number."""
        if clitic := self.clitic(index, limit):
            following = next((w for i in range(1, 4) if not self.language.is_adverb(w := self.word(index + i))), "")
            plain_form, perfect = self.rules["contractions"][clitic]
            verb = perfect if self.language.is_participle(following) else plain_form
            if verb == "?":  # "he's tired" and "he's arrived" need a tagger
                lemma = self.doc[index].lemma_
                sure = following in self.rules["always_perfect"].split() or lemma == self.rules["perfect_lemma"]
                if not sure:
                    return None
                verb = self.rules["singular_verbs"][self.rules["perfect_lemma"]]
        else:
            verb = self.doc[index].text if index < limit and self.doc[index - 1].whitespace_ else ""
        if plural is False:
            verb = self.rules.get("singular_verbs", {}).get(verb, verb)
        return f" {verb}" if clitic or (verb and verb != self.doc[index].text) else None

    def is_determiner(self, index: int) -> bool:
        """Whether the pronoun at this token is a determiner, as in "her hat", and not an object."""
        token = self.doc[index]
        following = [self.word(index + 1 + offset) for offset in range(4)]
        if self.word(index - 1, -1) in self.rules.get("two_objects", "").split():  # where taggers often err
            return self.rules["recipient"] in following[1:] or following[0] == self.rules["own"]
        if token.tag_ or token.morph:
            return token.tag_.endswith("$") or "Poss=Yes" in token.morph
        if following[0] == '"' and token.whitespace_ and not self.doc[index + 1].whitespace_:
            return True
        if self.language.is_adverb(following[0]):  # "thanked her warmly" and "her lovely hat"
            return self.language.may_follow_determiner(following[1])
        return self.language.may_follow_determiner(following[0])

    def mid_sentence(self, span: Span) -> list[str]:
        """The tokens of a name with their spaces, as it reads on a later mention in the middle of a sentence."""
        words = [token.text_with_ws for token in span]
        if is_common_word(self.doc, span.start, self.language) or self._is_seen_lowercase(span):
            words[0] = words[0][0].lower() + words[0][1:]
        if span[0].lower_ in self.rules.get("made_definite", {}) and len(span) > 1:
            words[0] = self.rules["made_definite"][span[0].lower_] + span[0].whitespace_
        return words
