"""A fitted transform as a torch module. Needs the `models` extra."""

from math import pi
from typing import TYPE_CHECKING

import numpy as np

from isrlib.core.steps import Rotation, SpanStep, basis_of
from isrlib.core.transform import Transform
from isrlib.errors import IsrError, require

if TYPE_CHECKING:
    import torch
else:
    torch = require("torch", "models")

__all__ = ["TransformModule"]


class TransformModule(torch.nn.Module):
    """Apply a transform to the last dimension of a tensor, with finite gradients everywhere.

    It has no parameters. Put it after an encoder, or after a model's input embeddings:
    `torch.nn.Sequential(model.get_input_embeddings(), TransformModule(transform))`.
    """

    def __init__(self, transform: Transform) -> None:
        super().__init__()
        steps = [step for step in transform.steps if isinstance(step, SpanStep)]
        if transform.rule is not None or len(steps) < len(transform.steps):
            raise IsrError(
                f"A {transform.method} transform treats words by name or is your own function, so it is no layer. "
                "Apply it to the embedding table, with its words."
            )
        self._transform = transform
        self._basis = basis_of(steps, transform.dim)
        self._steps = [step.within(self._basis, np.dtype(np.float64)) for step in steps]
        # Not buffers: `model.half()` would round those for good.
        self._tensors: dict[tuple[object, ...], torch.Tensor] = {}

    def forward(self, vectors: "torch.Tensor") -> "torch.Tensor":
        self._transform.check_dim(vectors.shape[-1])
        x = vectors if vectors.dtype == torch.float64 else vectors.float()

        def tensor(owner: int, name: str, array: np.ndarray) -> torch.Tensor:
            key = (owner, name, x.dtype, x.device)
            if key not in self._tensors:
                with torch.inference_mode(False):
                    self._tensors[key] = torch.tensor(array, dtype=x.dtype, device=x.device)
            return self._tensors[key]

        with torch.autocast(x.device.type, enabled=False):
            basis = tensor(-1, "basis", self._basis)
            before = after = x @ basis.T
            for at, step in enumerate(self._steps):
                centered = after - tensor(at, "center", step.center)
                if isinstance(step, Rotation):
                    axes = tensor(at, "axes", step.axes)
                    after = after + _turn(centered @ axes.T, step.start, step.end) @ axes
                else:
                    after = after + centered @ tensor(at, "read", step.read).T @ tensor(at, "write", step.write)
            result = x + (after - before) @ basis
        if self._transform.dropped:
            result = result[..., [i for i in range(x.shape[-1]) if i not in self._transform.dropped]]
        return result.to(vectors.dtype) if vectors.is_floating_point() else result


def _turn(points: "torch.Tensor", start: float, end: float) -> "torch.Tensor":
    """`geometry.graded_shift`, with gradients."""
    p, q = points.unbind(-1)
    # The centre has no angle, and atan2 no gradient there. It does not move, so any angle will do.
    away = p * p + q * q > 1e-24
    phi = torch.atan2(torch.where(away, q, 0.0), torch.where(away, p, 1.0))
    phi = torch.where(phi < 0, phi + pi, phi)
    delta = torch.minimum(phi / start, (pi - phi) / (pi - start)) * (end - start)
    cos, sin = delta.cos(), delta.sin()
    return torch.stack([p * cos - q * sin - p, p * sin + q * cos - q], dim=-1)
