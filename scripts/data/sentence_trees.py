"""A parsed sentence, and the words that a line cut from it cannot do without."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise

# What a word cannot do without, by spaCy's English dependency labels.
NEEDED = frozenset(
    """nsubj nsubjpass csubj csubjpass expl aux auxpass neg dobj dative attr acomp oprd pobj pcomp xcomp ccomp
    prt mark case det predet poss nummod quantmod""".split()  # noqa: SIM905
)
# The references often drop these, and so claim more than their sources do.
HEDGES = frozenset(
    """allegedly reportedly supposedly apparently purportedly possibly probably perhaps maybe likely unlikely
    potentially seemingly nearly almost hardly barely rarely never not no longer yet falsely wrongly
    wrongfully mistakenly accidentally alleged suspected accused possible potential apparent purported
    attempted fake false former without""".split()  # noqa: SIM905
)
# What is said with one of these verbs may stand alone. What is claimed, denied or feared may not.
REPORTING = frozenset("say tell announce report confirm reveal show find state add note learn write".split())  # noqa: SIM905
DOUBTING = ("claim", "allege", "deny", "believe", "fear", "suspect", "think", "hope")
AMOUNTS = ("dozen", "hundred", "thousand", "million", "member", "number", "percent", "series", "part")
ASIDES = ("appos", "relcl", "acl", "advcl", "conj")
ARTICLES = ("a", "an", "the")


@dataclass(eq=False)
class Word:
    text: str
    space: str
    lemma: str
    tag: str
    relation: str
    entity: str = ""  # the kind of name or amount that it is part of, such as PERSON or DATE
    goes_on: bool = False  # the word before it is part of the same one
    fronted: bool = False  # it comes before its head, as the clause in "Prices will rise, she said"
    head: "Word | None" = None
    children: list["Word"] = field(default_factory=list)

    @property
    def is_mark(self) -> bool:
        return not any(map(str.isalnum, self.text)) and self.text != "&"

    @property
    def is_article(self) -> bool:
        fixed = self.head is not None and self.head.lemma in ("few", "lot", "little", "number")
        return self.relation == "det" and self.text.lower() in ARTICLES and not fixed

    def upward(self) -> Iterator["Word"]:
        word: Word | None = self
        while word is not None:
            yield word
            word = word.head

    def has(self, *lemmas: str) -> bool:
        return any(child.lemma in lemmas for child in self.children)


def is_needed(word: Word) -> bool:
    """Whether a line that holds the word's head must hold the word too."""
    head, relation = word.head, word.relation
    if head is None or word.is_mark or (relation, word.lemma, head.relation) == ("mark", "that", "ccomp"):
        return False
    if relation == "conj":  # "A and B are", "between A and B"
        return head.relation.startswith("nsubj") or (head.head is not None and head.head.lemma == "between")
    if relation == "advcl":
        return word.has("if", "unless")
    if is_quoted(word):  # often a clause that only stands beside its head
        return not has_subject(word) or not any(
            c.relation in ("dobj", "attr", "acomp") for c in head.children
        )
    if relation == "prep" and (head.tag in ("IN", "JJS", "DT", "CD") or head.lemma in AMOUNTS):  # "most of"
        return head.tag == "IN" or word.lemma == "of"
    if (
        relation == "appos" and word.tag[:3] == "NNP" and head.tag in ("NN", "NNS")
    ):  # "the comedy Raising Hope"
        return not head.has(",", "(")
    in_number = head.relation == "nummod" or (head.tag == "CD" and relation == "compound")
    return relation in NEEDED or word.text.lower() in HEDGES or word.tag == "WRB" or in_number


def stands_alone(word: Word) -> bool:
    """Whether a clause keeps its meaning without the clause above it."""
    head = word.head
    if head is None or word.relation not in ("ccomp", "xcomp", "pcomp", "advcl"):
        return True
    if (
        word.has("if", "unless", "whether", "why", "how")
        or word.relation in ("xcomp", "pcomp")
        or head.has("not", "never")
    ):
        return False
    if word.relation == "advcl" or word.fronted:
        return head.lemma not in DOUBTING
    refers_back = any("subj" in child.relation and child.tag == "PRP" for child in word.children)
    return head.lemma in REPORTING and not refers_back


def is_quoted(word: Word) -> bool:
    """Whether it tops a clause that comes before its "she said"."""
    return word.relation == "ccomp" and word.fronted


def has_subject(word: Word) -> bool:
    return any("subj" in child.relation or child.relation == "expl" for child in word.children)


def close_gaps(words: list[Word], chosen: set[Word]) -> None:
    """Rehang chosen words whose heads are left out, where they can stand without them.

    The name in "the comedy Raising Hope" takes its head's place, a preposition moves up to a chosen word, and
    the two subjects of "Shell [said it] is selling" change places.
    """
    for word in words:
        head = word.head
        if word.relation == "ccomp" and word in chosen and head and head.lemma in REPORTING:
            _swap_subjects(head, word, chosen)
        if word not in chosen or head is None or head in chosen or head.head is None:
            continue
        if word.relation == "appos":
            above, word.relation = head.head, head.relation
            head.relation = "dep"
        elif word.relation == "prep" and not is_needed(head):
            above = next((one for one in head.upward() if one in chosen), head)
        else:
            continue
        head.children.remove(word)
        above.children.append(word)
        word.head = above


def _swap_subjects(verb: Word, clause: Word, chosen: set[Word]) -> None:
    speaker, pronoun = (next((c for c in w.children if "nsubj" in c.relation), None) for w in (verb, clause))
    if not speaker or not pronoun or pronoun.tag != "PRP" or clause.fronted or clause.has("not", "never"):
        return
    if speaker in chosen and chosen.isdisjoint((verb, pronoun)):
        for word, old, new in ((speaker, verb, clause), (pronoun, clause, verb)):
            old.children.remove(word)
            new.children.append(word)
            word.head = new


def complete(words: list[Word], chosen: Iterable[Word]) -> tuple[Word, set[Word]]:
    """The top of the smallest grammatical line that holds the chosen words, and that line's words."""
    paths = [list(word.upward()) for word in chosen]
    top = next(word for word in paths[0] if all(word in path for path in paths))
    while top.head is not None and not (stands_alone(top) and has_subject(top)):
        top = top.head
    kept: set[Word] = set()
    pending = [word for path in paths for word in path[: path.index(top) + 1]]
    while pending:
        if (word := pending.pop()) not in kept:
            kept.add(word)
            pending += [
                c for c in word.children if is_needed(c) and not (word is top and c.relation == "mark")
            ]
            pending += conjunction(words, word) if word is not top else []
    joining = {one for word in kept - {top} for one in conjunction(words, word)}
    return top, {word for word in kept if not word.is_mark and (word.relation != "cc" or word in joining)}


def conjunction(words: list[Word], word: Word) -> list[Word]:
    """The "and" that joins a word to its head."""
    if word.relation != "conj" or word.head is None:
        return []
    return [c for c in word.head.children if c.relation == "cc" and words.index(c) < words.index(word)][-1:]


def render(words: list[Word], kept: Iterable[Word]) -> str:
    """The kept words, with the marks between neighbours and the commas around an aside."""
    kept = set(kept)
    places = [n for n, word in enumerate(words) if word in kept]
    shown = set(places)

    def set_off(asides: set[Word]) -> list[int]:
        """The commas that open these phrases in the sentence."""
        starts = (
            next(n for n, word in enumerate(words) if aside in word.upward() and not word.is_mark)
            for aside in asides
            if aside.relation in ASIDES
        )
        return [n - 1 for n in starts if n and words[n - 1].text == ","]

    for left, right in pairwise(places):
        before, after = set(words[left].upward()), set(words[right].upward())
        commas = [n for n in range(left, right) if words[n].text == ","]
        if all(word.is_mark for word in words[left + 1 : right]):
            shown.update(range(left, right))
        elif words[left + 1].is_mark and words[left + 1].tag == "POS":
            shown.add(left + 1)
        elif opening := [n for n in set_off(after - before) if n in commas]:
            shown.add(opening[0])
        elif commas and (shown.intersection(set_off(before - after)) or any(map(is_quoted, before - after))):
            shown.add(commas[-1])
    text = "".join(words[n].text + (words[n].space if n + 1 in shown else " ") for n in sorted(shown))
    return text.replace(" ,", ",").strip()
