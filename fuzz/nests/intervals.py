"""The ranges of index expressions.

An index expression is text that is both C and Python: integers, names, `+ - * / %`, and the macros
of nests.h. A divisor is a positive constant.
"""

import ast
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple


class Interval(NamedTuple):
    """Both ends are included."""

    low: int
    high: int

    def plus(self, other: "Interval") -> "Interval":
        return Interval(self.low + other.low, self.high + other.high)

    def times(self, other: "Interval") -> "Interval":
        corners = [left * right for left in self for right in other]
        return Interval(min(corners), max(corners))

    def hull(self, other: "Interval") -> "Interval":
        return Interval(min(self.low, other.low), max(self.high, other.high))


def point(value: int) -> Interval:
    return Interval(value, value)


Ranges = Mapping[str, Interval]


@lru_cache(maxsize=4096)
def _parse(text: str) -> ast.expr:
    return ast.parse(text, mode="eval").body


def _truncated(value: int, divisor: int) -> int:
    return value // divisor if value >= 0 else -(-value // divisor)


class Evaluator:
    def __init__(self) -> None:
        # Whether unsigned arithmetic might give a value outside the ranges.
        self.needs_sign = False

    def exact(self, text: str, ranges: Ranges) -> Interval:
        """For a value that is compared or indexes memory."""
        return self._exact(_parse(text), ranges)

    def modular(self, text: str, ranges: Ranges) -> Interval:
        """For a value that may wrap, as long as its uses undo that."""
        return self._modular(_parse(text), ranges)

    def _exact(self, node: ast.expr, ranges: Ranges) -> Interval:
        result = self._modular(node, ranges)
        self.needs_sign |= result.low < 0
        return result

    def _modular(self, node: ast.expr, ranges: Ranges) -> Interval:
        match node:
            case ast.Name(name):
                return ranges[name]
            case ast.Constant(int(value)):
                return point(value)
            case ast.UnaryOp(ast.USub(), operand):
                return self._modular(operand, ranges).times(point(-1))
            case ast.BinOp(left, ast.Div(), ast.Constant(int(divisor))):
                low, high = self._exact(left, ranges)
                return Interval(_truncated(low, divisor), _truncated(high, divisor))
            case ast.BinOp(left, ast.Mod(), ast.Constant(int(divisor))):
                low, high = self._exact(left, ranges)
                return Interval(max(min(low, 0), 1 - divisor), min(max(high, 0), divisor - 1))
            case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() as operator, right):
                first, second = self._modular(left, ranges), self._modular(right, ranges)
                if isinstance(operator, ast.Mult):
                    return first.times(second)
                if isinstance(operator, ast.Sub):
                    return Interval(first.low - second.high, first.high - second.low)
                return first.plus(second)
            case ast.Call(ast.Name("MIN" | "MAX" as name), [left, right]):
                first, second = self._exact(left, ranges), self._exact(right, ranges)
                choose = min if name == "MIN" else max
                return Interval(choose(first.low, second.low), choose(first.high, second.high))
            case ast.Call(ast.Name("BYTE"), [operand]):
                inner = self._modular(operand, ranges)
                return inner if inner.low >= 0 and inner.high <= 255 else Interval(0, 255)
            case ast.Call(ast.Name("BELOW"), [end, _]):
                return Interval(0, max(self._exact(end, ranges).high - 1, 0))
        raise ValueError(f"not an index expression: {ast.unparse(node)}")
