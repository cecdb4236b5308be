"""The syntax of functions, read apart from the compiler's parser, which has accepted the text."""

import re
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Storage:
    """How an argument or a result lies in memory."""

    kind: str = "poly"
    """poly, words, bits or small."""
    size: int = 0
    """The d of bits(d), or the B of small(B)."""
    lazy: bool = False
    local: bool = False


@dataclass(frozen=True)
class Parameter:
    name: str
    domain: str
    """coeff or ntt."""
    storage: Storage = Storage()

    @property
    def bound(self) -> int | None:
        """The B of small(B)."""
        return self.storage.size if self.storage.kind == "small" else None


@dataclass(frozen=True)
class Call:
    """An operator, or a function of the language in lower case. A sign is a factor of 1 or -1."""

    function: str
    operands: tuple["Expression", ...]


Expression = Call | str | int
"""A string names an argument or a constant."""


@dataclass(frozen=True)
class Function:
    parameters: tuple[Parameter, ...]
    body: Expression
    result: Storage
    chunk: int
    """How many values one call handles, or zero for all."""


def parse(text: str) -> Function:
    return _Parser(text).function()


def calls_in(expression: Expression) -> set[str]:
    if not isinstance(expression, Call):
        return set()
    return {expression.function}.union(*map(calls_in, expression.operands))


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._tokens: list[str] = ["", *reversed(re.findall(r"\w+|->|\S", text))]

    def function(self) -> Function:
        chunk = self._size() if self._accept("chunk") else 0
        self._expect("(")
        parameters: list[Parameter] = []
        while not self._accept(")"):
            if parameters:
                self._expect(",")
            parameters.append(self._parameter())
        self._expect("->")
        body = self._sum()
        result = self._qualified(Storage()) if self._accept("as") else Storage()
        self._expect("")
        return Function(tuple(parameters), body, result, chunk)

    def _take(self) -> str:
        if not self._tokens:
            raise ValueError(f"the reference cannot read {self._text!r}: it ends too soon")
        return self._tokens.pop()

    def _accept(self, *words: str) -> str | None:
        found = self._tokens and self._tokens[-1].lower() in words
        return self._take().lower() if found else None

    def _expect(self, *words: str) -> str:
        if (word := self._accept(*words)) is None:
            raise ValueError(f"the reference cannot read {self._text!r} at {self._take()!r}")
        return word

    def _size(self) -> int:
        self._expect("(")
        size = _integer(self._take())
        self._expect(")")
        return size

    def _parameter(self) -> Parameter:
        name = self._take()
        self._expect(":")
        kind = self._expect("coeff", "ntt", "small")
        if kind == "small":
            return Parameter(name, "coeff", self._qualified(Storage(kind, self._size())))
        return Parameter(name, kind, self._qualified(Storage()))

    def _qualified(self, storage: Storage) -> Storage:
        match self._accept("words", "bits", "lazy", "local"):
            case "words":
                return self._qualified(replace(storage, kind="words"))
            case "bits":
                return self._qualified(replace(storage, kind="bits", size=self._size()))
            case "lazy":
                return self._qualified(replace(storage, lazy=True))
            case "local":
                return self._qualified(replace(storage, local=True))
        return storage

    def _sum(self) -> Expression:
        total = self._product()
        while sign := self._accept("+", "-"):
            total = Call(sign, (total, self._product()))
        return total

    def _product(self) -> Expression:
        product = self._factor()
        while self._accept("*"):
            product = Call("*", (product, self._factor()))
        return product

    def _factor(self) -> Expression:
        if sign := self._accept("+", "-"):
            return Call("*", (int(f"{sign}1"), self._factor()))
        if self._accept("("):
            inner = self._sum()
            self._expect(")")
            return inner
        word = self._take()
        if word[:1].isdigit():
            return _integer(word)
        if not self._accept("("):
            return word
        operands = [self._sum()]
        while self._expect(",", ")") == ",":
            operands.append(self._sum())
        return Call(word.lower(), tuple(operands))


def _integer(text: str) -> int:
    return int(text) if text.isdigit() else int(text, 0)
