"""The C source of a function, and of a caller that prints all that it can have changed."""

from collections.abc import Iterator

from .devices import SLOT
from .frame import HEAPS, INTEGERS, PARAMETERS, STACK, Frame
from .function import Function
from .machine import MEMBERS, POINTER, RECORD, Call, Machine


def source(function: Function) -> str:
    own = [*_globals(function.frame), *_callee(function), *_caller(function)]
    return "".join(f"{line}\n" for line in [*function.definitions, "#if PART == 0", *own, "#endif"])


def _bytes(frame: Frame, count: int | None = None) -> str:
    return f"{frame.capacity if count is None else count} * sizeof({frame.element})"


def _globals(frame: Frame) -> Iterator[str]:
    element, capacity = frame.element, frame.capacity
    if frame.has_record():
        yield f"struct {frame.name}_record {{ {element} *p, x[{capacity}], y[{capacity}]; }};"
    if f"{frame.name}_global" in frame.arrays:
        yield f"{element} {frame.name}_global[{capacity}];"


def _callee(function: Function) -> Iterator[str]:
    frame = function.frame
    star = "*restrict " if frame.is_restrict else "*"
    parameters = [f"{frame.element} {star}{name}" for name in PARAMETERS]
    parameters += [f"struct {frame.name}_record *{RECORD}"] if frame.has_record() else []
    parameters += [f"long {name}" for name in INTEGERS] + ["const int *list"]
    heaps = [name for name in HEAPS if name in frame.own]
    yield f"NOINLINE unsigned long {frame.name}_run({', '.join(parameters)}) {{"
    yield "  unsigned long sum = 0;"
    if function.throws:
        yield f"  const void *watched __attribute__((cleanup(show_word))) = {PARAMETERS[0]};"
    if STACK in frame.own:
        yield f"  {frame.element} {STACK}[{frame.capacity}];"
    yield from (f"  {frame.element} *{name} = malloc({_bytes(frame)});" for name in heaps)
    yield from (f"  scramble({name}, {_bytes(frame)});" for name in frame.own)
    yield from function.body.lines()
    yield from (f"  sum += digest({name}, {_bytes(frame)});" for name in frame.own)
    yield from (f"  free({name});" for name in heaps)
    yield "  return sum;"
    yield "}"


def _caller(function: Function) -> Iterator[str]:
    frame = function.frame
    yield f"UNOPTIMIZED void {frame.name}(void) {{"
    for name in frame.arrays:
        if name not in (*MEMBERS, f"{frame.name}_global"):
            yield f"  {frame.element} *{name} = malloc({_bytes(frame)});"
    if frame.has_record():
        yield f"  struct {frame.name}_record *{RECORD} = malloc(sizeof *{RECORD});"
    yield "  for (pace = EAGER; pace <= LAZY; pace++) {"
    for call, outcome in zip(frame.calls, function.outcomes(), strict=True):
        yield f"    log_copies({int(all(device.can_log for device in outcome.devices))});"
        yield from (f"    {line}" for line in (*_call(frame, call), *_report(frame, outcome)))
    yield "  }"
    yield "}"


def _address(frame: Frame, address: int) -> str:
    for name, array in frame.arrays.items():
        if array.begin <= address < array.end:
            return name if address == array.begin else f"{name} + {address - array.begin}"
    return RECORD


def _call(frame: Frame, call: Call) -> Iterator[str]:
    yield from (f"scramble({name}, {_bytes(frame)});" for name in frame.arrays)
    arguments = [_address(frame, call.pointers[name].address) for name in PARAMETERS]
    if frame.has_record():
        yield f"{POINTER} = {_address(frame, call.pointers[POINTER].address)};"
        arguments.append(RECORD)
    arguments += [str(call.integers[name]) for name in INTEGERS]
    arguments.append(f"(int[]){{{', '.join(map(str, call.indices))}}}")
    yield f"omp_set_default_device({call.default_device});"
    yield f"launches_to_failure = {call.failing};"
    if frame.guest_turn:
        yield f"start_guest({frame.guest_turn});"
    yield f'CATCH(printf("result %lu\\n", {frame.name}_run({", ".join(arguments)})));'
    yield "note(NULL, 0);"
    yield "expect_no_worker();"
    if frame.guest_turn:
        yield "end_guest();"
    if frame.has_record():
        tests = ", ".join(f"{POINTER} == {name}" for name in arguments[: len(PARAMETERS)])
        yield f'printf("pointer %d %d %d\\n", {tests});'


def _report(frame: Frame, outcome: Machine) -> Iterator[str]:
    for number, device in enumerate(outcome.devices):
        for mapping in device.mappings:
            for span in mapping.defined:
                # An address differs from run to run.
                begin = max(span.begin, SLOT + 1)
                size = _bytes(frame, span.end - begin)
                yield f"show_device({number}, {_address(frame, begin)}, {size});"
            yield f"release({number}, {_address(frame, mapping.span.begin)});"
    yield from (f'show_host("{name}", {name}, {_bytes(frame)});' for name in frame.arrays)
