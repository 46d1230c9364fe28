"""Broadcasts the axes in front of the matrices, and turns them into as few strided batches as it can."""

import itertools
from collections.abc import Iterator, Sequence

from ._dlpack import View
from ._native import TYPES, Matrices


def batch_shape(a: View, b: View) -> list[int]:
    pairs = list(itertools.zip_longest(reversed(a.shape[:-2]), reversed(b.shape[:-2]), fillvalue=1))
    if any(1 not in pair and pair[0] != pair[1] for pair in pairs):
        raise ValueError(f"the batches of a, {tuple(a.shape[:-2])}, and b, {tuple(b.shape[:-2])}, do not broadcast")
    return [one if other == 1 else other for one, other in reversed(pairs)]


def _stride(view: View, axis: int) -> int:
    """`axis` counts from the end."""
    return view.strides[axis] if -axis <= len(view.shape) and view.shape[axis] != 1 else 0


def _merged_axes(views: Sequence[View], shape: list[int]) -> list[tuple[int, list[int]]]:
    """A size and each view's stride, from the innermost axis out."""
    axes: list[tuple[int, list[int]]] = []
    for axis in range(-3, -len(shape) - 1, -1):
        if shape[axis] == 1:
            continue
        strides = [_stride(view, axis) for view in views]
        if axes and strides == [axes[-1][0] * stride for stride in axes[-1][1]]:
            axes[-1] = (axes[-1][0] * shape[axis], axes[-1][1])
        else:
            axes.append((shape[axis], strides))
    return axes


def strided_batches(a: View, b: View, out: View) -> Iterator[list[Matrices]]:
    views = (a, b, out)
    axes = sorted(_merged_axes(views, out.shape), key=lambda axis: axis[0])
    batch, batch_strides = axes.pop() if axes else (1, [0] * len(views))
    for place in itertools.product(*(range(size) for size, _ in axes)):
        addresses = [view.address for view in views]
        for index, (_, strides) in zip(place, axes):
            addresses = [at + index * stride * view.itemsize for at, stride, view in zip(addresses, strides, views)]
        yield [
            Matrices(address, batch, *view.shape[-2:], stride, *view.strides[-2:], TYPES[view.dtype])
            for view, address, stride in zip(views, addresses, batch_strides)
        ]
