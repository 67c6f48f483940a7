"""One lift of a Graver basis: the new vectors that one more column brings.

Vectors are turned so that the new column is not negative, and their norm is the 1-norm over the
earlier columns. Each new vector is v - w, where v and w are positive in the new column and share no
sign in an earlier one, so its norm is the sum of theirs. Pairs are tried in order of that sum. A
difference then belongs to the basis unless a known vector fits in it, and if any does, one of at
most half its norm does.

Both searches use one index. For each block of 64 vectors, each column and each grade of value, a
word marks the vectors whose entry fits in a value of that grade. So one AND tests 64 vectors.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.extending import intrinsic

from obverse.discrete.matrices import MAX_ENTRY, Integers
from obverse.runtime.compiled import kernel, lean_kernel, lean_part

# Small values have a grade each and large ones share, so the index may pass a vector that does not
# fit, but never hides one that does. A column has _WIDTH words, with the grade of 0 in the middle.
_TOP, _MIDDLE, _WIDTH = 31, 32, 64
_STEPS = np.concatenate([np.arange(1, 13), np.geomspace(14, 1024, _TOP - 12).round()])
_CLIP = int(_STEPS[-1])
_VALUES = np.arange(-_CLIP, _CLIP + 1)
_GRADES = (np.sign(_VALUES) * np.searchsorted(_STEPS, abs(_VALUES), "right")).astype(np.int8)

_SLICE = 20_000_000
_NEVER = 2**63 - 1
# Hashes are taken modulo 2^62, since Numba lets the compiler assume that no signed sum overflows.
_HASH = 2**62 - 1
_MIXER = np.uint64(0x5851F42D4C957F2D)

# The slots of `state`, from which the kernel resumes.
_COUNT, _SETTLED, _GROUPS, _NORM, _CURSOR, _ADMITTED, _LARGEST, _WORK = range(8)
_PAUSED, _FULL, _DONE = range(3)


class _Store(NamedTuple):
    """The vectors in order of norm. A group is a run of equal norm."""

    vectors: Integers
    hashes: Integers
    norms: Integers  # of each group
    starts: Integers  # of each group
    partners: Integers  # for each group, the next group to pair it with
    fits: Integers  # the index
    slots: Integers  # a hash table of the vectors found at the present norm


class Completion:
    """The lift of `vectors` to `column`, in slices of work."""

    def __init__(self, vectors: Integers, column: int) -> None:
        norms = _turn_and_measure(vectors, column)
        order = norms.argsort(kind="stable")
        self._given, self._norms, self._column = vectors[order], norms[order], column
        self._state = np.zeros(8, dtype=np.int64)
        self._store = self._allocate(1 << max(8, (2 * len(vectors)).bit_length()))
        self.done = False

    @property
    def vectors(self) -> Integers:
        return self._store.vectors[: self._state[_COUNT]]

    @property
    def largest(self) -> int:
        return int(self._state[_LARGEST])

    def advance(self) -> int:
        """Do a slice of work, and return how much it was."""
        scratch = np.empty((3, self._given.shape[1]), dtype=np.int64)
        status = _advance(self._store, self._state, self._given, self._norms, self._column, scratch)
        self.done = status == _DONE
        if status == _FULL:
            self._grow()
        return int(self._state[_WORK])

    def _allocate(self, room: int) -> _Store:
        vectors = np.empty((room, self._given.shape[1]), dtype=np.int64)
        hashes, norms, starts, partners = np.zeros((4, room + 1), dtype=np.int64)
        fits = np.zeros((room // 64, (self._column + 1) * _WIDTH), dtype=np.int64)
        return _Store(vectors, hashes, norms, starts, partners, fits, np.full(2 * room, -1))

    def _grow(self) -> None:
        old, self._store = self._store, self._allocate(2 * len(self._store.vectors))
        for source, target in zip(old[:-1], self._store[:-1], strict=True):
            target[: len(source)] = source
        _refill_slots(self._store, self._state, self._column + 1)


@kernel
def emptiest_column(vectors: Integers, first: int) -> int:
    """Return the column from `first` on whose entries have the least absolute sum."""
    totals = np.zeros(vectors.shape[1])
    for row in range(len(vectors)):
        for column in range(first, vectors.shape[1]):
            totals[column] += abs(vectors[row, column])
    best = first
    for column in range(first, vectors.shape[1]):
        if totals[column] < totals[best]:
            best = column
    return best


@kernel
def _turn_and_measure(vectors: Integers, column: int) -> Integers:
    norms = np.zeros(len(vectors), dtype=np.int64)
    for row in range(len(vectors)):
        if vectors[row, column] < 0:
            for j in range(vectors.shape[1]):
                vectors[row, j] = -vectors[row, j]
        for j in range(column):
            norms[row] += abs(vectors[row, j])
    return norms


@lean_kernel
def _advance(
    store: _Store, state: Integers, given: Integers, norms: Integers, column: int, scratch: Integers
) -> int:
    state[_WORK] = 0
    while True:
        status = _pair_groups(store, state, column, scratch)
        if status != _DONE:
            return status
        while state[_ADMITTED] < len(given) and norms[state[_ADMITTED]] == state[_NORM]:
            if state[_COUNT] == len(store.vectors):
                return _FULL
            _admit(store, state, given[state[_ADMITTED]], column + 1)
        _close_group(store, state, column)
        following = norms[state[_ADMITTED]] if state[_ADMITTED] < len(given) else _NEVER
        state[_NORM], state[_CURSOR] = min(following, _least_sum(store, state)), 0
        if state[_NORM] == _NEVER:
            return _DONE
        if state[_WORK] > _SLICE or state[_LARGEST] > MAX_ENTRY:
            return _PAUSED


@lean_part
def _least_sum(store: _Store, state: Integers) -> int:
    """Return the least norm of a pair of groups not yet tried."""
    least = _NEVER
    for group in range(state[_GROUPS]):
        if store.partners[group] < state[_GROUPS]:
            least = min(least, store.norms[group] + store.norms[store.partners[group]])
    state[_WORK] += 2 * state[_GROUPS]
    return least


@lean_part
def _pair_groups(store: _Store, state: Integers, column: int, scratch: Integers) -> int:
    """Try every pair whose norms add up to the present norm."""
    halves = 0
    while halves < state[_GROUPS] and 2 * store.norms[halves] <= state[_NORM]:
        halves += 1
    small = store.starts[halves]
    for group in range(halves):
        other = store.partners[group]
        if other == state[_GROUPS] or store.norms[group] + store.norms[other] != state[_NORM]:
            continue
        for v in range(max(store.starts[group], state[_CURSOR]), store.starts[group + 1]):
            if store.vectors[v, column] == 0:
                continue
            state[_CURSOR] = v
            if state[_WORK] > _SLICE:
                return _PAUSED
            first, stop = max(v + 1, store.starts[other]), store.starts[other + 1]
            if not _pair_vector(store, state, v, first, stop, small, column, scratch):
                return _FULL
        store.partners[group] += 1
    return _DONE


@lean_part
def _pair_vector(
    store: _Store,
    state: Integers,
    v: int,
    first: int,
    stop: int,
    small: int,
    column: int,
    scratch: Integers,
) -> bool:
    """Try v - w for each w from `first` to `stop`. Return False if the store fills up."""
    vectors, fits, opposite, z = store.vectors, store.fits, scratch[0], scratch[1]
    used = 0
    for j in range(column):
        opposite[used] = j * _WIDTH + _MIDDLE + (-_TOP if vectors[v, j] > 0 else _TOP)
        used += vectors[v, j] != 0
    state[_WORK] += 2 * column + used * (1 + ((stop - first) >> 6))
    for block in range(first >> 6, (stop + 63) >> 6):
        word = _between(block, first, stop) & ~fits[block, column * _WIDTH + _MIDDLE]
        for k in range(used):
            word &= fits[block, np.uint64(opposite[k])]
        while word:
            w = 64 * block + _lowest_bit(word)
            word &= word - 1
            for j in range(column + 1):
                z[j] = vectors[v, j] - vectors[w, j]
            key = (store.hashes[v] - store.hashes[w]) & _HASH
            slot = _free_slot(store, state[_SETTLED], key, z, column + 1)
            state[_WORK] += 10 + column
            if slot < 0 or _is_reducible(store, state, z, small, column + 1, scratch[2]):
                continue
            if state[_COUNT] == len(vectors):
                return False
            store.slots[slot] = state[_COUNT]
            _append_difference(store, state, v, w, column)
    return True


@lean_part
def _is_reducible(
    store: _Store, state: Integers, z: Integers, small: int, width: int, grades: Integers
) -> bool:
    """Does one of the first `small` vectors fit in z or in -z?"""
    for j in range(width):
        grades[j] = _grade(z[j])
    for block in range((small + 63) >> 6):
        words = store.fits[block]
        plus = minus = -1
        for j in range(width):
            middle = j * _WIDTH + _MIDDLE
            plus &= words[np.uint64(middle + grades[j])]
            minus &= words[np.uint64(middle - grades[j])]
        state[_WORK] += width
        word = plus | minus
        while word:
            state[_WORK] += width
            if _is_no_larger(store.vectors[64 * block + _lowest_bit(word)], z, width):
                return True
            word &= word - 1
    return False


@lean_part
def _is_no_larger(u: Integers, z: Integers, width: int) -> bool:
    excess = 0
    for j in range(width):
        excess |= abs(z[j]) - abs(u[j])
    return excess >= 0


@lean_part
def _free_slot(store: _Store, settled: int, key: int, z: Integers, width: int) -> int:
    """Return the slot for z, or -1 if z or -z is there. Slots of settled vectors count as free."""
    mask = len(store.slots) - 1
    opposite = -key & _HASH
    slot = (min(key, opposite) >> 24) & mask
    while store.slots[slot] >= settled:
        found = store.slots[slot]
        if store.hashes[found] in (key, opposite):
            plus = minus = 0
            for j in range(width):
                plus |= store.vectors[found, j] - z[j]
                minus |= store.vectors[found, j] + z[j]
            if plus == 0 or minus == 0:
                return -1
        slot = (slot + 1) & mask
    return slot


@lean_kernel
def _refill_slots(store: _Store, state: Integers, width: int) -> None:
    for row in range(state[_SETTLED], state[_COUNT]):
        slot = _free_slot(store, state[_SETTLED], store.hashes[row], store.vectors[row], width)
        store.slots[slot] = row


@lean_part
def _append_difference(store: _Store, state: Integers, v: int, w: int, column: int) -> None:
    vectors, row = store.vectors, state[_COUNT]
    if vectors[v, column] < vectors[w, column]:
        v, w = w, v
    for j in range(vectors.shape[1]):
        vectors[row, j] = vectors[v, j] - vectors[w, j]
        state[_LARGEST] = max(state[_LARGEST], abs(vectors[row, j]))
    store.hashes[row] = (store.hashes[v] - store.hashes[w]) & _HASH
    state[_COUNT] += 1
    state[_WORK] += 4 * vectors.shape[1]


@lean_part
def _admit(store: _Store, state: Integers, vector: Integers, width: int) -> None:
    """Append a given vector. Its hash is linear, so a difference's hash costs one subtraction."""
    row, key = state[_COUNT], 0
    for j in range(len(vector)):
        store.vectors[row, j] = vector[j]
    for j in range(width):
        key = int(np.int64(np.uint64(key + vector[j]) * _MIXER)) & _HASH
    store.hashes[row] = key
    state[_COUNT] += 1
    state[_ADMITTED] += 1


@lean_part
def _close_group(store: _Store, state: Integers, column: int) -> None:
    """Make a group of the vectors of the present norm, and add them to the index."""
    first, stop, group = state[_SETTLED], state[_COUNT], state[_GROUPS]
    if first == stop:
        return
    store.norms[group], store.starts[group + 1], store.partners[group] = state[_NORM], stop, group
    state[_SETTLED], state[_GROUPS] = stop, group + 1
    for row in range(first, stop):
        for j in range(column + 1):
            place = j * _WIDTH + _MIDDLE + _grade(store.vectors[row, j])
            store.fits[row >> 6, place] |= 1 << (row & 63)
    for block in range(first >> 6, (stop + 63) >> 6):
        words = store.fits[block]
        for middle in range(_MIDDLE, len(words), _WIDTH):
            above = below = words[middle]
            for grade in range(1, _TOP + 1):
                above |= words[np.uint64(middle + grade)]
                below |= words[np.uint64(middle - grade)]
                words[np.uint64(middle + grade)], words[np.uint64(middle - grade)] = above, below
        state[_WORK] += 2 * len(words)


@lean_part
def _grade(value: int) -> int:
    return _GRADES[np.uint64(min(max(value, -_CLIP), _CLIP) + _CLIP)]


@lean_part
def _between(block: int, first: int, stop: int) -> int:
    """Mark the rows of `block` from `first` up to `stop`."""
    word = -1 << max(first - 64 * block, 0)
    return word if stop >= 64 * (block + 1) else word & ~(-1 << (stop & 63))


@intrinsic
def _lowest_bit(_context: Any, _word: Any = None) -> Any:
    """Count trailing zeros in one instruction, which Numba has no public name for."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), generate
