from itertools import pairwise
from math import dist
from typing import NamedTuple


class Point(NamedTuple):
    east_m: float
    north_m: float
    height_m: float


def ground_length(points):
    return sum(dist(a, b) for a, b in pairwise(points))


def gain(points):
    return sum(max(0, b.height_m - a.height_m) for a, b in pairwise(points))


def highest(points):
    return max(point.height_m for point in points)
