"""The random numbers of compiled code."""

import math

import numpy as np

from rlbench.engine.compiler import Bits, compiled, rarely

_ALL_BITS, _GOLDEN = 2**64 - 1, 0x9E3779B97F4A7C15
_LAYERS, _TAIL = 256, 3.6541528853610088  # only from this start do the layers end at the peak


def _ziggurat() -> list[float]:
    """The half-widths of layers of equal area that cover exp(−x²/2), from the bottom up."""
    height = math.exp(-(_TAIL**2) / 2)
    area = _TAIL * height + math.sqrt(math.pi / 2) * math.erfc(_TAIL / math.sqrt(2))
    edges = [area / height, _TAIL]
    while len(edges) < _LAYERS:
        height += area / edges[-1]
        edges.append(math.sqrt(-2 * math.log(height)))
    return [*edges, 0.0]


_EDGES = np.array(_ziggurat())
_HEIGHTS = np.array([math.exp(-edge * edge / 2) for edge in _EDGES])


@compiled
class Stream:
    """RomuDuoJr (Overton 2020), with the method names of NumPy's `Generator`.

    It costs nothing to seed, is cheap to draw from, and gives the same numbers in Python.
    Its author rates it for 2⁴⁸ draws, which is weeks of one run.
    """

    x: Bits
    y: Bits

    def __init__(self, seed: int) -> None:
        self.seed(seed & _ALL_BITS)

    def seed(self, seed: int) -> None:
        self.x = self.mixed((seed + _GOLDEN) & _ALL_BITS)
        self.y = self.mixed((seed + _GOLDEN + _GOLDEN) & _ALL_BITS)

    def mixed(self, z: int) -> int:
        """SplitMix64's hash (Steele, Lea & Flood 2014), so that like seeds start far apart."""
        z = ((z ^ (z >> 30)) * 0xBF58476D1CE4E5B9) & _ALL_BITS
        z = ((z ^ (z >> 27)) * 0x94D049BB133111EB) & _ALL_BITS
        return z ^ (z >> 31)

    def bits(self) -> int:
        """Uniform on 0 .. 2⁵³ − 1."""
        x, gap = self.x, (self.y - self.x) & _ALL_BITS
        self.x = (self.y * 0xD3833E804F4C574B) & _ALL_BITS
        self.y = ((gap << 27) | (gap >> 37)) & _ALL_BITS
        return x >> 11

    def random(self) -> float:
        """Uniform on [0, 1)."""
        return self.bits() * 2.0**-53

    def integers(self, n: int) -> int:
        """Uniform on 0 .. n − 1."""
        return int(self.random() * n)

    def normal(self) -> float:
        """Standard normal, by the ziggurat method (Marsaglia & Tsang 2000)."""
        while True:
            bits = self.bits()
            layer = bits & (_LAYERS - 1)
            x = ((bits >> 8) * 2.0**-44 - 1) * float(_EDGES[layer])
            if not rarely(abs(x) >= _EDGES[layer + 1]):
                return x
            if layer == 0:
                return math.copysign(self.tail(), x)
            low, high = _HEIGHTS[layer], _HEIGHTS[layer + 1]
            if low + self.random() * (high - low) < math.exp(-x * x / 2):
                return x

    def tail(self) -> float:
        """A normal draw beyond the ziggurat's base."""
        while True:
            excess = -math.log(1 - self.random()) / _TAIL
            if excess * excess < -2 * math.log(1 - self.random()):
                return _TAIL + excess

    def gamma(self, shape: float) -> float:
        """Gamma with unit scale (Marsaglia & Tsang 2000)."""
        boost = 1.0
        if shape < 1:
            boost = math.pow(self.random(), 1 / shape)
            shape += 1
        d = shape - 1 / 3
        while True:
            x = self.normal()
            root = 1 + x / math.sqrt(9 * d)
            v = root * root * root
            if v > 0 and math.log(1 - self.random()) < x * x / 2 + d * (1 - v + math.log(v)):
                return boost * d * v
