"""The meaning of a spec's [functions], worked out apart from the compiler's parser."""

import ast
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nttc.reference import Ring


@dataclass(frozen=True)
class Parameter:
    name: str
    domain: str
    """coeff or ntt."""
    bound: int | None = None
    """For small(B), which is passed as signed bytes: B."""


class Definition:
    """A function as a spec writes it: "(a: ntt, e: small(54)) -> a * ntt(e)"."""

    def __init__(self, text: str) -> None:
        signature, body = text.split("->")
        self.parameters = [
            Parameter(name, "ntt" if kind.lower() == "ntt" else "coeff", _integer(bound))
            for name, kind, bound in re.findall(r"(\w+)\s*:\s*(\w+)(?:\s*\(\s*(\w+))?", signature)
        ]
        # The grammar is a subset of Python's, once no name can be one of its keywords.
        body = re.sub(r"\w+", _python_token, " ".join(body.split()))
        self._body = ast.parse(body, mode="eval").body

    def evaluate(self, ring: "Ring", arguments: Sequence[Sequence[int]]) -> list[int]:
        # Every value is held as a polynomial; its domain only says how it is written down.
        values = {
            f"_{p.name}": (ring.intt(a) if p.domain == "ntt" else [v % ring.q for v in a], p.domain)
            for p, a in zip(self.parameters, arguments, strict=True)
        }
        operations = {ast.Add: ring.add, ast.Sub: ring.sub, ast.Mult: ring.multiply}

        def visit(node: ast.expr) -> tuple[list[int], str]:
            match node:
                case ast.Name(name):
                    return values[name]
                case ast.Constant(int(constant)):
                    return [constant % ring.q] + [0] * (ring.n - 1), ""
                case ast.Call(ast.Name(transform), [operand]):
                    return visit(operand)[0], "ntt" if transform.lower() == "_ntt" else "coeff"
                case ast.UnaryOp(sign, operand):
                    value, domain = visit(operand)
                    negates = isinstance(sign, ast.USub)
                    return ring.sub([0] * ring.n, value) if negates else value, domain
                case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() as operator, right):
                    (a, left_domain), (b, right_domain) = visit(left), visit(right)
                    return operations[type(operator)](a, b), left_domain or right_domain
            raise ValueError(f"the reference cannot evaluate {ast.unparse(node)}")

        result, domain = visit(self._body)
        return ring.ntt(result) if domain == "ntt" else result


def _integer(text: str) -> int | None:
    if not text:
        return None
    return int(text) if text.isdigit() else int(text, 0)


def _python_token(word: re.Match[str]) -> str:
    return str(_integer(word[0])) if word[0][0].isdigit() else f"_{word[0]}"
