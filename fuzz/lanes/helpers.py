"""Functions that the body calls."""

from .accesses import written
from .assignments import live_sum
from .expressions import condition, value
from .privates import declare_record, record_value
from .scalars import Value, combined, converted
from .scope import Block, Scope, Variable, braced


def helper_call(scope: Scope, block: Block) -> list[str]:
    choices, program = scope.choices, scope.program
    name, type = program.fresh(f"{program.name}_helper"), program.any_type()
    own = Scope(program, in_kernel=False, depth=1, trips=scope.trips)
    own.variables = [Variable(program.any_type(), f"p{k}") for k in range(choices.between(1, 3))]
    parameters = [f"{each.type} {each.name}" for each in own.variables]
    arguments = [value(scope, each.type, 1).text for each in own.variables]

    if choices.chance(0.45):
        out = choices.pick([each for each in scope.variables if each.is_mutable])
        parameters.append(f"{out.type} *out")
        if out.length and out.length.isdigit():
            own.variables.append(Variable(out.type, "out", out.length))
            arguments.append(out.name)
            out.is_unread = out.is_changed = True
        else:
            own.variables.append(Variable(out.type, "out[0]"))
            arguments.append(f"&{written(scope, out)}")

    returns_record = choices.chance(0.25)

    def result() -> str:
        return record_value(own) if returns_record else value(own, type, 1).text

    own.jumps = [f"return {result()};"]
    body = [f"if ({condition(own)}) return {result()};"] if choices.chance(0.6) else []
    body += block(own.nested())
    if own.variables[-1].name == "out[0]":
        body.append(f"*out = {value(own, own.variables[-1].type)};")
    total = None if returns_record else live_sum(own, own.variables)
    last = combined(converted(total, type), "+", value(own, type, 1)) if total else result()
    attribute = "NOINLINE " if choices.chance(0.35) else ""
    head = f"static {attribute}{program.record if returns_record else type} {name}"
    program.definitions += braced(f"{head}({', '.join(parameters)})", [*body, f"return {last};"])

    call = f"{name}({', '.join(arguments)})"
    return [declare_record(scope, call) if returns_record else scope.declare(Value(type, call))]
