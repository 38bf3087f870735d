"""The memory and the arguments that a generated function works on."""

from dataclasses import dataclass

from choices import Choices

from .devices import SLOT, SPACING, Span
from .machine import DEVICES, HOST, MEMBERS, POINTER, RECORD, Call, Pointer

PARAMETERS = ("a", "b", "c")
# `none` is always zero, which the compiler cannot tell.
INTEGERS = ("n", "m", "trips", "flags", "d", "none")
STACK, HEAPS = "stack", ("heap", "heap2")
# The length of the index list, which `trips` does not exceed.
LISTED = 4
ELEMENTS = {"unsigned long": 8, "unsigned": 4, "unsigned char": 1}
# Below this, only a forced build issues a transfer.
LARGE_BYTES = 1 << 20


@dataclass(frozen=True)
class Frame:
    name: str
    element: str
    # The length of every array.
    capacity: int
    # By the caller's name for each.
    arrays: dict[str, Span]
    # The arrays that the function itself allocates.
    own: dict[str, Span]
    # The function's names for arrays. One that is repeated is used more often.
    bases: list[str]
    is_restrict: bool
    # Whether it works mostly on its own heap arrays, and its helpers can be inlined.
    is_private: bool
    calls: list[Call]
    # The launch after which another thread maps `common`, from one. Zero for no such thread.
    guest_turn: int

    def has_record(self) -> bool:
        return POINTER in self.bases


def choose_frame(choices: Choices, name: str) -> Frame:
    element = choices.pick(list(ELEMENTS))
    lengths = [choices.weighted((9, 5), (6, 16), (6, 67), (2, 1), (1, 0), (4, 1500))]
    if choices.chance(0.12):
        lengths.append(LARGE_BYTES // ELEMENTS[element] + choices.between(0, 1))
    else:
        lengths += [choices.between(2, 40) for _ in range(choices.between(0, 3))]
    # Whole words, with room for a pointer that starts one section in.
    capacity = (3 * max(lengths) + 16) // 8 * 8

    def array(begin: int) -> Span:
        return Span(begin, begin + capacity)

    arrays = {base: array(SPACING * (1 + i)) for i, base in enumerate(PARAMETERS)}
    if choices.chance(0.3):
        arrays[f"{name}_global"] = array(4 * SPACING)
    if choices.chance(0.35):
        arrays |= {base: array(SLOT + 1 + i * capacity) for i, base in enumerate(MEMBERS)}
        arrays["pointee"] = array(5 * SPACING)
    is_private = choices.chance(0.25)
    own = {
        base: array(SPACING * (6 + i))
        for i, base in enumerate((STACK, *HEAPS))
        if (is_private and base in HEAPS) or choices.chance(0.15)
    }
    is_restrict = choices.chance(0.15)
    calls = [_call(choices, n, arrays, own, 0 if is_restrict else 0.2) for n in lengths]
    bases = [base for base in calls[0].pointers if base != RECORD]
    bases += HEAPS * 8 if is_private else ()
    guest_turn = choices.between(1, 3) if choices.chance(0.15) else 0
    return Frame(
        name, element, capacity, arrays, own, bases, is_restrict, is_private, calls, guest_turn
    )


def _call(
    choices: Choices, n: int, arrays: dict[str, Span], own: dict[str, Span], aliasing: float
) -> Call:
    pointers = {base: Pointer(span.begin, span) for base, span in (arrays | own).items()}
    if "pointee" in pointers:
        pointers[POINTER] = pointers.pop("pointee")
        pointers[RECORD] = Pointer(SLOT, Span(SLOT, arrays[MEMBERS[-1]].end))
    for base in (*PARAMETERS[1:], POINTER):
        if base in pointers and choices.chance(aliasing):
            # Without the record's members for its own pointer, which would attach to itself.
            others = [s for other, s in arrays.items() if base != POINTER or other not in MEMBERS]
            span = choices.pick(others)
            shift = choices.weighted((3, 0), (3, n), (1, max(n - 1, 0)), (1, n + 1), (1, 1))
            pointers[base] = Pointer(span.begin + shift, span)
    integers = {
        "n": n,
        "m": choices.weighted((3, n), (2, n // 2), (1, 0)),
        "trips": choices.pick([2, 1, 3, 0, 4]),
        "flags": choices.between(0, 7),
        "d": choices.weighted((3, 0), (3, 1), (2, DEVICES - 1), (1, HOST)),
        "none": 0,
    }
    failing = choices.between(1, 5) if choices.chance(0.15) else 0
    indices = [choices.pick([0, n // 3, n // 2, max(n - 1, 0), n]) for _ in range(LISTED)]
    return Call(integers, pointers, choices.weighted((3, 0), (1, 1)), failing, indices)
