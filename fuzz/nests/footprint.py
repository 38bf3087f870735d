"""What a nest may touch when it runs with given parameters."""

from collections import defaultdict

from .intervals import Evaluator, Interval, Ranges, point
from .tree import ACCESS, Block, Let, Loop, Names, Node, subscripts_of, text_of

Box = tuple[Interval, ...]


class Footprint:
    def __init__(self, nest: list[Node], names: Names, parameters: Ranges) -> None:
        # The subscripts of each access, under the array's leader.
        self.boxes: defaultdict[str, set[Box]] = defaultdict(set)
        # Holds zero, each bound, and each value of a counter, even the one that ends its loop.
        self.counters = point(0)
        # An estimate of how many statements run.
        self.work = 0.0
        self._names = names
        self._evaluator = Evaluator()
        self._visit(nest, dict(parameters), 1.0)
        negative = any(value.low < 0 for value in parameters.values())
        self.needs_sign = negative or self._evaluator.needs_sign

    def span(self, array: str, dimension: int) -> Interval:
        """The subscripts in one dimension, with zero. It is empty if nothing is touched."""
        result = Interval(0, -1)
        for box in self.boxes[self._names.leader(array)]:
            result = result.hull(box[dimension])
        return result

    def _visit(self, body: list[Node], outer: Ranges, repeats: float) -> None:
        ranges = dict(outer)
        for node in body:
            self.work += repeats
            for access in ACCESS.finditer(text_of(node)):
                box = tuple(self._evaluator.exact(text, ranges) for text in subscripts_of(access))
                self.boxes[self._names.leader(access[1])].add(box)
            match node:
                case Let():
                    ranges[node.name] = self._evaluator.modular(node.value, ranges)
                case Block():
                    self._visit_block(node, ranges, repeats)
                case Loop():
                    self._visit_loop(node, ranges, repeats)

    def _visit_block(self, block: Block, ranges: Ranges, repeats: float) -> None:
        narrowed = {
            name: Interval(max(ranges[name].low, 0), min(ranges[name].high, ranges[size].high - 1))
            for name, size in block.inside.items()
        }
        if all(low <= high for low, high in narrowed.values()):
            self._visit(block.body, {**ranges, **narrowed}, repeats)
        self._visit(block.otherwise, ranges, repeats)

    def _visit_loop(self, loop: Loop, ranges: Ranges, repeats: float) -> None:
        low, high = (self._evaluator.exact(bound, ranges) for bound in (loop.low, loop.high))
        overshoot = Interval(-loop.step, 0) if loop.down else Interval(0, loop.step - 1)
        self.counters = self.counters.hull(low.hull(high).plus(overshoot))
        if low.low < high.high:
            # A triangle's average row would hide that its loop runs at all.
            trips = max((sum(high) - sum(low)) / 2, (high.high - low.low) / 8) / loop.step
            inner = {**ranges, loop.counter: Interval(low.low, high.high - 1)}
            self._visit(loop.body, inner, repeats * max(trips, 1))
