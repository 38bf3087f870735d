"""Inner loops. Each ends after a known number of iterations, whatever its body does."""

from collections.abc import Callable
from dataclasses import dataclass

from .accesses import key
from .arrays import MOST_M, MOST_N, MOST_Q, Content
from .expressions import condition, operand
from .scalars import I32
from .scope import Block, Counter, Scope, Variable, braced

# How often a statement may run in one iteration of the kernel's loop.
_MOST_TRIPS = 1000


@dataclass(frozen=True)
class _Header:
    """The three parts of a `for`, with # for the counter and $ for a key."""

    text: str
    # The counter is less than this.
    bound: str
    trips: int
    is_uniform: bool


_ANYWHERE = (
    (2, _Header("# = 0; # < 3; #++", "3", 3, True)),
    (1, _Header("# = 0; # < 16; #++", "16", 16, True)),
    (3, _Header("# = 0; # < ($ & 7); #++", "7", 7, False)),
    (1, _Header("# = $ & 7; # < 8; #++", "8", 8, False)),
    (1, _Header("# = $ & 15; # > 0; # >>= 1", "16", 4, False)),
    (1, _Header("# = 0; # < 16; # += 1 + ($ & 3)", "16", 16, False)),
    (1, _Header("# = 1; # < ($ & 15); # *= 2", "16", 4, False)),
)
_IN_KERNEL = (
    (8, _Header("# = 0; # < m; #++", "m", MOST_M, True)),
    (1, _Header("# = m; #-- > 0;", "m", MOST_M, True)),
    (1, _Header("# = q; # < m; # += 2", "m", MOST_M, True)),
    (1.5, _Header("# = 0; # < q; #++", str(MOST_Q), MOST_Q, True)),
    (1.5, _Header("# = 1; # < m; # *= 2", "m", 4, True)),
    (1, _Header("# = 0; # < (u32)$ % m; #++", "m", MOST_M, False)),
    (1, _Header("# = 0; # <= i && # < m; #++", "m", MOST_M, False)),
    (1, _Header("# = 0; # < n; #++", "n", MOST_N, True)),
    (1.5, _Header("# = 0; # < i; #++", "n", MOST_N, False)),
    (1, _Header("# = i + 1; # < n; #++", "n", MOST_N, False)),
    (1, _Header("# = i; # < n && # < i + q; #++", "n", MOST_Q, False)),
    (0.7, _Header("# = 1; # <= i; # *= 2", "n", 8, False)),
    (1.5, _Header("# = @[i]; # < @[i + 1]; #++", "(3 * n)", 6, False)),
)


def _counted(scope: Scope, block: Block, exits: list[str]) -> list[str]:
    choices, program = scope.choices, scope.program
    headers = (*_ANYWHERE, *(_IN_KERNEL if scope.in_kernel else ()))
    header = choices.weighted(*(it for it in headers if it[1].trips * scope.trips <= _MOST_TRIPS))
    name, type = program.fresh("k"), choices.pick((program.index, "int"))
    text = header.text.replace("#", name)
    if "$" in text:
        text = text.replace("$", key(scope).text)
    if "@" in text:
        text = text.replace("@", program.subscripts(Content.OFFSETS).name)
    counter = Counter(name, header.bound, header.is_uniform)
    body = _body(scope.nested(*exits, counter=counter, trips=header.trips), block)
    if not choices.chance(0.2):
        return braced(f"for ({type} {text})", body)
    scope.variables.append(Variable(I32, f"(i32){name}", is_mutable=False))
    return [f"{type} {name};", *braced(f"for ({text})", body)]


def _capped(scope: Scope, block: Block, exits: list[str]) -> list[str]:
    """Runs while a condition holds. Later statements can read the number of iterations."""
    choices = scope.choices
    name, cap = scope.program.fresh("k"), choices.pick((4, 7, 16))
    inner = scope.nested(*exits, counter=Counter(name, str(cap), False), trips=cap)
    test = f"({condition(scope)}) && ++{name} < {cap}"
    body = _body(inner, block)
    scope.variables.append(Variable(I32, name, is_mutable=False))
    is_do = choices.chance(0.4)
    loop = braced("do", body, f"while ({test});") if is_do else braced(f"while ({test})", body)
    return [f"int {name} = 0;", *loop]


def _converging(scope: Scope, block: Block, exits: list[str]) -> list[str]:
    choices, program = scope.choices, scope.program
    type, name, count = program.any_type(), program.fresh("v"), program.fresh("k")
    start, other = operand(scope, type), operand(scope, type)
    if type.is_float:
        test, step = choices.pick(
            [
                (f"fabs{type.suffix}(# - {other}) > 0.01f", f"(# + {other}) * 0.5f"),
                ("# * # < 9", f"# * # + {other}"),
                ("# > 0 && # * # - 2 > 0.001f", "0.5f * (# + 2 / #)"),
            ]
        )
    else:
        test, step = choices.pick(
            [
                ("# != 0", "# / 4"),
                ("# > 1", f"# & 1 ? 3 * ({type.wrapping})# + 1 : # / 2"),
                ("# > 0", f"{other} % #"),
            ]
        )
    scope.variables.append(Variable(type, name, is_mutable=False))
    inner = scope.nested(*exits, trips=16)
    body = [f"{name} = {step.replace('#', name)};", *(block(inner) if choices.chance(0.4) else [])]
    scope.variables += [Variable(I32, count, is_mutable=False)]
    return [
        f"{type} {name} = {start};",
        f"int {count} = 0;",
        *braced(f"while ({test.replace('#', name)} && {count}++ < 16)", body),
    ]


def _body(scope: Scope, block: Block) -> list[str]:
    if not scope.choices.chance(0.35):
        return block(scope)
    leave = [f"if ({condition(scope)}) {scope.choices.pick(scope.jumps[::-1])}"]
    return [*block(scope), *leave] if scope.choices.chance(0.5) else [*leave, *block(scope)]


def has_room(scope: Scope) -> bool:
    return scope.trips * 16 <= _MOST_TRIPS


def inner_loop(scope: Scope, block: Block) -> list[str]:
    forms: list[tuple[float, Callable[[Scope, Block, list[str]], list[str]]]]
    forms = [(7, _counted), (1.5, _capped), (1.5, _converging)]
    form = scope.choices.weighted(*forms)
    exits = ["continue;", "break;"]
    if not scope.choices.chance(0.25):
        return form(scope, block, exits)
    label = scope.program.fresh("label")
    return [*form(scope, block, [*exits, f"goto {label};"]), f"{label}:;"]
