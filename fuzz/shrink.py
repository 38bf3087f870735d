"""Makes a failing case smaller, by editing the choices that generated it."""

from collections.abc import Callable, Iterator

from choices import Choices

# Each attempt compiles a program twice.
ATTEMPTS = 400


def shrink(
    made: list[int], generate: Callable[[Choices], str], fails: Callable[[str], bool]
) -> str:
    """Returns the shortest source that was found to fail."""
    best, tried = generate(Choices(made)), set[str]()
    size = max(len(made) // 2, 1)
    while len(tried) < ATTEMPTS:
        start, progressed = 0, False
        while start < len(made) and len(tried) < ATTEMPTS:
            for edited in _edits(made, start, size):
                choices = Choices(edited)
                source = generate(choices)
                is_simpler = (len(source), choices.made) < (len(best), made)
                if is_simpler and source not in tried:
                    tried.add(source)
                    if fails(source):
                        made, best, progressed = choices.made, source, True
                        break
            else:
                start += size
        if size == 1 and not progressed:
            break
        size = max(size // 2, 1)
    return best


def _edits(made: list[int], start: int, size: int) -> Iterator[list[int]]:
    before, chunk, after = made[:start], made[start : start + size], made[start + size :]
    yield before + after
    yield before + [0] * len(chunk) + after
    if size == 1 and chunk[0] > 1:
        yield [*before, chunk[0] // 2, *after]
        yield [*before, chunk[0] - 1, *after]
