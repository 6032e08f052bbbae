"""How a seed becomes resamples, folds and splits: every draw of reportgen, without NumPy. The tests compare the two.

Units. Take the rows in use in the file's order; for a survival outcome, sort them by time, keeping ties in that order.
The units are these rows or, with `id`, the subjects in order of first appearance. Count the n units from 0. A subject's
rows share its draws.

Strata. A subject has the highest stratum of its rows. That of a row is:

    binary       1 for the event, else 0
    continuous   1 above the median, else 0
    survival     the status: 0 if censored, 1 for the event, 2 and up for the codes of `competing` in order;
                 plus the number of causes for an event by the horizon

Streams. Each use has its own stream, named by the seed and a key. Repeats r and resamples b count from 0.

    1            the bootstrap: resample b takes numbers bn to bn + n - 1
    2, r         the folds of repeat r
    3            the split
    0            the 5 inner folds (penalties, pruning) of the final model
    1, b         the same within resample b
    2, 0, f      the same within fit f of cross-validation, where f is r * folds + fold
    3, 0, 0      the same within the split
    4, 0, f      the same without cluster f, in the order of the clusters

Inner folds are dealt over all n units, like any folds. The intervals of calibration curves use fixed draws (seed 0,
key 5) that do not depend on the study's seed.

A stream is NumPy's PCG64(SeedSequence(seed, spawn_key=key)), with the top 53 bits of each output as a fraction. With
seed 1, the bootstrap's stream opens 0.4757645185899906, 0.6005884039084781, 0.24508622403606528.
"""

from itertools import islice, permutations

WORD, LONG, HUGE = 2**32, 2**64, 2**128


def hasher(constant, multiplier):
    def hashed(value):
        nonlocal constant
        value, constant = value ^ constant, constant * multiplier % WORD
        value = value * constant % WORD
        return value ^ value >> 16

    return hashed


def mixed(x, y):
    value = (0xCA01F9DD * x - 0x4973F715 * y) % WORD
    return value ^ value >> 16


def stream(seed, *key):
    words = [(seed >> shift) % WORD for shift in range(0, max(128, seed.bit_length()), 32)] + list(key)
    hashed = hasher(0x43B0D7E5, 0x931E8875)
    pool = [hashed(word) for word in words[:4]]
    for source, target in permutations(range(4), 2):
        pool[target] = mixed(pool[target], hashed(pool[source]))
    for word in words[4:]:
        pool = [mixed(each, hashed(word)) for each in pool]
    w = list(map(hasher(0x8B51F9DD, 0x58F38DED), pool * 2))
    start, sequence = (w[i + 1] << 96 | w[i] << 64 | w[i + 3] << 32 | w[i + 2] for i in (0, 4))
    multiplier, increment = 0x2360ED051FC65DA44385DF649FCCF645, 2 * sequence + 1
    state = (increment + start) * multiplier + increment
    while True:
        state = (state * multiplier + increment) % HUGE
        folded, turn = (state >> 64 ^ state) % LONG, state >> 122
        yield ((folded >> turn | folded << 64 - turn) % LONG >> 11) / 2**53


def resample(seed, b, n):
    """The units drawn. The bootstrap is not stratified."""
    return [int(u * n) for u in islice(stream(seed, 1), b * n, (b + 1) * n)]


def turns(strata, numbers):
    """Each unit's place when they are sorted by stratum, then by their own number from the stream."""
    order = sorted(zip(strata, numbers, range(len(strata)), strict=False))
    places = {unit: place for place, (_, _, unit) in enumerate(order)}
    return [places[unit] for unit in range(len(strata))]


def folds(seed, r, strata, count):
    return [turn % count for turn in turns(strata, stream(seed, 2, r))]


def test_units(seed, strata, share):
    return [int((t + 1) * share + 0.5) > int(t * share + 0.5) for t in turns(strata, stream(seed, 3))]
