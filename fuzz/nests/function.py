"""Writes the function that holds the nest."""

import re

from choices import Choices

from .counters import choose_header
from .layouts import Style
from .plan import Plan
from .tree import (
    ACCESS,
    KEYS,
    SCALARS,
    Assign,
    Block,
    Let,
    Line,
    Loop,
    Node,
    Swap,
    mentions,
    sites,
    subscripts_of,
)

_SCALAR = re.compile(r"\b(s|u|alpha)\b")


def _braced(head: str, body: list[str]) -> list[str]:
    return [f"{head} {{".lstrip(), *(f"  {line}" for line in body), "}"]


def _walks(text: str, counter: str) -> bool:
    """Whether `text` is an access that moves one element on with each iteration."""
    access = ACCESS.fullmatch(text)
    if access is None:
        return False
    *outer, last = subscripts_of(access)
    steps = re.fullmatch(rf"{counter}( [-+] \d+)?", last) is not None
    return steps and not mentions(" ".join(outer), counter)


class _Writer:
    def __init__(self, choices: Choices, plan: Plan) -> None:
        self.choices, self.plan = choices, plan
        self.helpers: list[str] = []

    def place(self, text: str) -> str:
        return ACCESS.sub(
            lambda it: self.plan.layouts[it[1]].access(it[1], subscripts_of(it)), text
        )

    def converted(self, text: str) -> str:
        """Converts each operand to U, where it is of another type."""
        computed = self.plan.arithmetic.computed

        def convert(access: re.Match[str]) -> str:
            is_ready = access[1] == KEYS or self.plan.layouts[access[1]].element == computed
            return access[0] if is_ready else f"(U){access[0]}"

        text = ACCESS.sub(convert, text)
        return text if self.plan.scalar == computed else _SCALAR.sub(r"(U)\1", text)

    def value(self, text: str) -> str:
        return self.place(self.converted(text))

    def body(self, nodes: list[Node]) -> list[str]:
        return [line for node in nodes for line in self.node(node)]

    def node(self, node: Node) -> list[str]:
        match node:
            case Assign():
                return [f"{self.place(node.target)} {node.operator} {self.value(node.value)};"]
            case Let():
                return [f"Index {node.name} = {self.place(node.value)};"]
            case Line():
                return [self.value(node.text)]
            case Swap(arrays):
                moves = [
                    f"{to} = {of};" for to, of in zip(arrays, [*arrays[1:], "old"], strict=True)
                ]
                return _braced(
                    "", [f"{self.plan.layouts[arrays[0]].pointer('old')} = {arrays[0]};", *moves]
                )
            case Block():
                lines = _braced(self.value(node.head), self.body(node.body))
                return lines + (
                    _braced("else", self.body(node.otherwise)) if node.otherwise else []
                )
            case Loop():
                return self.block_copy(node) or self.idiom(node) or self.loop(node)

    def loop(self, loop: Loop) -> list[str]:
        header = choose_header(self.choices, self.plan, loop)
        body = header.prologue + self.body(loop.body)
        declaration = f"for ({self.plan.index} {loop.counter} ="
        if header.text.startswith(declaration) and self.choices.chance(0.03):
            text = header.text.replace(declaration, f"for ({loop.counter} =")
            kept = [f"Index {loop.counter};", *_braced(text, body), f"last = {loop.counter};"]
            return _braced("", kept)
        return _braced(header.text, body)

    def address(self, access: str, loop: Loop) -> str:
        return "&" + self.place(re.sub(rf"\b{loop.counter}\b", f"({loop.low})", access))

    def block_copy(self, rows: Loop) -> list[str] | None:
        """Writes a copy of a whole grid as one call, which also copies any gaps between rows."""
        match rows:
            case Loop("i", "0", "n", [Loop("j", "0", "m", [Assign(to, "=", of)], 1)], 1):
                pass
            case _:
                return None
        if not all(re.fullmatch(r"[a-d]\[i]\[j]", access) for access in (to, of)):
            return None
        layout = self.plan.layouts[to[0]]
        [length] = layout.lengths
        # Another size could be negative.
        if layout != self.plan.layouts[of[0]] or layout.style is Style.ROWS or length in "npr":
            return None
        count = "n * m" if length == "m" else f"((n - 1) * {length} + m)"
        function = "memcpy" if self.plan.disjoint and to != of else "memmove"
        call = f"{function}({to[0]}, {of[0]}, {count} * sizeof({layout.element}));"
        return _braced("if (n > 0 && m > 0)", [call])

    def idiom(self, loop: Loop) -> list[str] | None:
        """Writes an innermost loop as a call, or with pointers that it bumps."""
        assigns = [node for node in loop.body if isinstance(node, Assign)]
        if loop.step != 1 or loop.down or len(assigns) != len(loop.body):
            return None
        lines = self.call(loop, assigns[0]) if len(assigns) == 1 else None
        if lines is None and self.choices.chance(0.06):
            lines = self.bumped(loop, assigns)
        # The addresses are valid only if the loop runs.
        return lines and _braced(f"if ({loop.low} < {loop.high})", lines)

    def call(self, loop: Loop, node: Assign) -> list[str] | None:
        if not _walks(node.target, loop.counter):
            return None
        plan, count = self.plan, f"{loop.high} - ({loop.low})"
        kind, target = plan.layouts[node.target[0]].element, self.address(node.target, loop)
        size = f"({count}) * sizeof({kind})"
        if node.operator == "=" and node.value == "0" and self.choices.chance(0.4):
            return [f"memset({target}, {self.choices.weighted((4, 0), (1, 60))}, {size});"]
        factor, _, last = node.value.rpartition(" * ")
        if not _walks(last, loop.counter) or plan.layouts[last[0]].element != kind:
            return None
        source = self.address(last, loop)
        if node.operator == "=" and not factor and self.choices.chance(0.4):
            is_apart = plan.disjoint and last[0] != node.target[0]
            return [f"{'memcpy' if is_apart else 'memmove'}({target}, {source}, {size});"]
        is_invariant = ACCESS.fullmatch(factor) and not mentions(factor, loop.counter)
        if node.operator == "+=" and is_invariant and self.choices.chance(0.25):
            helper = f"{plan.name}_add{len(self.helpers)}"
            self.helpers.append(
                f"static inline void {helper}({plan.index} count, {kind} *to, {kind} *from, "
                f"{plan.arithmetic.computed} factor) {{\n"
                f"  for ({plan.index} i = 0; i < count; i++) to[i] += factor * from[i];\n}}"
            )
            return [f"{helper}({count}, {target}, {source}, {self.value(factor)});"]
        return None

    def bumped(self, loop: Loop, assigns: list[Assign]) -> list[str] | None:
        pointers: dict[str, str] = {}

        def through_pointer(access: re.Match[str]) -> str:
            if not _walks(access[0], loop.counter):
                return self.place(access[0])
            return f"(*{pointers.setdefault(access[0], f'at{len(pointers)}')})"

        body = [
            ACCESS.sub(through_pointer, f"{it.target} {it.operator} {self.converted(it.value)};")
            for it in assigns
        ]
        if not pointers:
            return None
        lines = [f"__auto_type {it} = {self.address(of, loop)};" for of, it in pointers.items()]
        test = f"{loop.counter} < {loop.high}"
        if self.choices.chance(0.5):
            lines.append(f"__auto_type end = at0 + ({loop.high} - ({loop.low}));")
            test = self.choices.pick(["at0 < end", "at0 != end"])
        steps = ", ".join(f"{name}++" for name in [loop.counter, *pointers.values()])
        return lines + _braced(f"for (Index {loop.counter} = {loop.low}; {test}; {steps})", body)

    def assumption(self) -> list[str]:
        if not self.plan.parameters or not self.choices.chance(0.08):
            return []
        name = self.choices.pick(self.plan.parameters)
        values = [call.values[name] for call in self.plan.calls]
        fact = self.choices.pick([f"<= {max(values)}", f">= {min(values)}"])
        return [f"__builtin_assume({name} {fact});"]


def arguments(plan: Plan) -> dict[str, str]:
    """The function's arguments and their declarations, in order."""
    declared = {"w": f"struct {plan.name}_world *w"} if plan.in_struct else {}
    declared |= {name: f"{plan.index} {name}" for name in plan.parameters}
    for name, layout in plan.pointers.items():
        declared[name] = layout.pointer(f"restrict {name}" if plan.restrict else name)
    if plan.biased:
        declared["bias"] = f"{plan.biased} bias"
    if "mark" in plan.names.words:
        declared["mark"] = f"{plan.index} *mark"
    if "handle" in plan.names.words:
        pointer = plan.layouts[plan.redirected].pointer("") if plan.redirected else "void *"
        declared |= {"handle": f"{pointer}*handle", "twin": f"{pointer}twin"}
    declared["alpha"] = f"{plan.scalar} alpha"
    declared["results"] = f"{plan.scalar} *results"
    return {name: text for name, text in declared.items() if name not in plan.members}


def write_function(choices: Choices, plan: Plan) -> str:
    writer = _Writer(choices, plan)
    live = [name for name in SCALARS if name in plan.names.words and choices.chance(0.15)]
    # A scalar that is only accumulated would be dead code.
    if not plan.names.written or ("s" in plan.names.words and not _reaches_memory(plan, "s")):
        live = list(SCALARS)
    body = [
        f"typedef {plan.arithmetic.element} T;",
        f"typedef {plan.arithmetic.computed} U;",
        f"typedef {plan.index} Index;",
        f"{plan.scalar} s = 1, u = alpha;",
        "long last = -1;",
        *writer.assumption(),
        *writer.body(plan.nest),
        *(["done:"] if "done" in plan.names.words else []),
        *(f"results[{SCALARS.index(name)}] = {name};" for name in live),
        "last_counter = last;",
    ]
    head = f"NOINLINE void {plan.name}_nest({', '.join(arguments(plan).values())})"
    spelling = {name: f"w->{name}" for name in plan.members}
    for name, layout in plan.layouts.items():
        if layout.style is Style.STATIC:
            spelling[name] = f"{plan.name}_{name}"
    spelling |= {name: f"({plan.index}){value}" for name, value in plan.constants.items()}
    text = re.sub(
        r"\w+", lambda word: spelling.get(word[0], word[0]), "\n".join(_braced(head, body))
    )
    return "\n".join([*writer.helpers, text])


def _reaches_memory(plan: Plan, scalar: str) -> bool:
    assigns = [site.node for site in sites(plan.nest) if isinstance(site.node, Assign)]
    return any(node.target not in SCALARS and mentions(node.value, scalar) for node in assigns)
