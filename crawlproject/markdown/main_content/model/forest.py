"""Boosted oblivious trees, run on all of a page's blocks at once.

Python's integers serve as vectors with a byte for each block, so a tree costs a few operations whatever the number
of blocks. That keeps the classifier fast without NumPy.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import exp
from struct import unpack

_DEPTH = 8
# The number of a question that gets a no for every block.
_NEVER = -1


class Forest:
    """A block's log-odds are `offset` plus `scale` times the sum of its leaves. Holds 257 trees at most.

    A tree is its questions and its leaves. The answer to question `n` is bit `n` of the leaf's number.
    """

    def __init__(self, trees: Sequence[tuple[list[tuple[str, int]], str]], scale: float, offset: float) -> None:
        self._features = {name for questions, _ in trees for name, _ in questions}
        # Each asks whether a feature is above a threshold. Many trees ask the same, so it is answered once.
        self._questions: dict[tuple[str, int], int] = {}
        self._trees = [self._deepened(questions, bytes.fromhex(leaves)) for questions, leaves in trees]
        self._scale = scale
        self._offset = offset

    def _deepened(self, questions: list[tuple[str, int]], leaves: bytes) -> tuple[list[int], bytes]:
        """With one depth for all trees, running one takes no loop."""
        missing = _DEPTH - len(questions)
        spread = bytearray(2**_DEPTH)
        spread[:: 2**missing] = leaves
        numbers = [self._questions.setdefault((name, limit), len(self._questions)) for name, limit in questions]
        return [_NEVER] * missing + numbers, bytes(spread)

    def probabilities(self, columns: Mapping[str, bytes], count: int) -> list[float]:
        """Each block's probability of being content. Features must be under 128."""
        vector = int.from_bytes
        vectors = {name: vector(columns[name]) for name in self._features}
        ones = vector(b"\1" * count)
        top_bits = ones << 7
        # Adding 127 less the threshold carries into a byte's top bit just when the byte is above the threshold.
        carries = list(range(ones * 127, -1, -ones))
        yes = [(vectors[feature] + carries[threshold]) & top_bits for feature, threshold in self._questions]
        yes.append(0)
        low_bytes = vector(b"\0\xff" * count)
        total = low_total = 0
        for (a, b, c, d, e, f, g, h), leaves in self._trees:
            answers = (((yes[a] >> 1 | yes[b]) >> 1 | yes[c]) >> 1 | yes[d]) >> 1 | yes[e]
            answers = ((answers >> 1 | yes[f]) >> 1 | yes[g]) >> 1 | yes[h]
            values = vector(answers.to_bytes(count).translate(leaves))
            total += values
            low_total += values & low_bytes
        # Sums outgrow a byte, so every other block is summed apart, which leaves two bytes for each.
        pairs = (count + 1) // 2
        sums = [0] * (2 * pairs)
        sums[0::2] = unpack(f">{pairs}H", ((total - low_total) >> 8).to_bytes(2 * pairs))
        sums[1::2] = unpack(f">{pairs}H", low_total.to_bytes(2 * pairs))
        scale, offset = self._scale, self._offset
        return [1.0 / (1.0 + exp(-offset - scale * value)) for value in sums[-count:]]
