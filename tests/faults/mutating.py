"""Seeded damage to a file's bytes, to its words, or to the values in its JSON."""

import json
import re

ODD_WORDS = (b"", b"-1", b"0", b"nan", b"1e999", b"9" * 400, b"\xff\xfe", b"<", b"&x;", b"[[", b"\0", b"../x")
ODD_VALUES = (None, True, -1, 0, 0.5, 1e300, 10**30, float("nan"), "", "x", "\ud800", [], [[]], [None] * 4, {})


def mutated(content, rng):
    ways = [_flipped, _flipped, _cut, _spliced, _reworded] + [_revalued] * 5 * content.startswith(b"{")
    return rng.choice(ways)(content, rng)


def _place(content, rng):
    """Headers matter most, and a database is mostly padding."""
    start = min(rng.randrange(rng.choice([64, 1024, len(content), len(content)])), len(content) - 1)
    return len(content) - len(content[start:].lstrip(b"\0") or b"\0")


def _flipped(content, rng):
    damaged = bytearray(content)
    for _ in range(rng.choice([1, 2, 8])):
        near = min(_place(content, rng) + rng.randrange(rng.choice([1, 200])), len(content) - 1)
        damaged[near] = rng.choice([0, 255, rng.randrange(256), damaged[near] ^ 1])
    return bytes(damaged)


def _cut(content, rng):
    return content[: _place(content, rng)]


def _spliced(content, rng):
    return content[: _place(content, rng)] + content[_place(content, rng) :]


def _reworded(content, rng):
    word = rng.choice(list(re.finditer(rb"[\w.]+", content[:20_000])))
    return content[: word.start()] + rng.choice(ODD_WORDS) + content[word.end() :]


def _revalued(content, rng):
    def slots(node):
        for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
            yield node, key
            yield from slots(node[key])

    document = json.loads(content)
    node, key = rng.choice(list(slots(document)))
    if rng.random() < 0.2:
        del node[key]
    else:
        node[key] = rng.choice(ODD_VALUES)
    return json.dumps(document).encode()
