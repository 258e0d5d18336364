"""A fitted transform as a torch module. Needs the `models` extra."""

import io
from collections.abc import Callable, Sequence
from functools import partial
from math import pi
from typing import TYPE_CHECKING, Any

import numpy as np

from isrlib.core.steps import Gate, Rotation, SpanStep, Step, basis_of
from isrlib.core.transform import Transform
from isrlib.core.transform_file import packed, unpacked
from isrlib.errors import IsrError, require

if TYPE_CHECKING:
    import torch
else:
    torch = require("torch", "models")

__all__ = ["TransformModule"]


class TransformModule(torch.nn.Module):
    """Apply a transform to the last dimension of a tensor, with finite gradients everywhere.

    It has no parameters. The transform is held as the bytes of its file, so it is part of `state_dict` and of what
    `save_pretrained` writes, and `half()` does not round it.

    Args:
        transform: from `fit` or `load_transform`. Leave it out to fill the layer by `load_state_dict`.

    >>> layer = TransformModule(isrlib.fit(example, ["gender"], "lp"))
    >>> layer(torch.ones(4, 7, 10)).shape
    torch.Size([4, 7, 10])
    """

    saved: "torch.Tensor"

    def __init__(self, transform: Transform | None = None) -> None:
        super().__init__()
        if transform is not None and transform.rule is not None:
            raise IsrError(
                f"A {transform.method} transform treats words by name, so it cannot be a layer. "
                "Apply it to the embedding table, with its words."
            )
        self._hold(transform)

    def _hold(self, transform: Transform | None) -> None:
        data = np.frombuffer(packed(vars(transform)) if transform else b"", np.uint8)
        self.register_buffer("saved", torch.from_numpy(data.copy()))
        self._read_from: torch.Tensor | None = None

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "saved" not in self._buffers:  # pickled by release 0.1.0
            self._hold(self._transform)

    def _load_from_state_dict(self, state: dict[str, Any], prefix: str, *rest: Any) -> None:
        state.setdefault(f"{prefix}saved", self.saved)  # release 0.1.0 put nothing there
        self.saved, self._read_from = state[f"{prefix}saved"].to(self.saved.device, copy=True), None
        super()._load_from_state_dict(state, prefix, *rest)

    @property
    def transform(self) -> Transform:
        if self._read_from is not self.saved:
            stream = io.BytesIO(self.saved.cpu().numpy().tobytes())
            self._transform: Transform = Transform(**unpacked(stream, "The state of this TransformModule"))
            self._tensors: dict[tuple[object, ...], torch.Tensor] = {}
            in_span = [step for step in self._transform.steps if isinstance(step, SpanStep)]
            self._basis = basis_of(in_span, self._transform.dim) if len(in_span) == len(self._transform.steps) else None
            small = [] if self._basis is None else [step.within(self._basis, np.dtype(float)) for step in in_span]
            self._steps: Sequence[Step] = small or self._transform.steps
            self._read_from = self.saved
        return self._transform

    def forward(self, vectors: "torch.Tensor") -> "torch.Tensor":
        self.transform.check_dim(vectors.shape[-1])
        x = vectors if vectors.dtype == torch.float64 else vectors.float()

        def tensor(owner: int, name: str) -> torch.Tensor:
            key = (owner, name, x.dtype, x.device)
            if key not in self._tensors:
                array = self._basis if name == "basis" else getattr(self._steps[owner], name)
                with torch.inference_mode(False):
                    self._tensors[key] = torch.tensor(array, dtype=x.dtype, device=x.device)
            return self._tensors[key]

        with torch.autocast(x.device.type, enabled=False):
            before = after = x if self._basis is None else x @ tensor(-1, "basis").T
            for at, step in enumerate(self._steps):
                after = after + _shift(step, after, partial(tensor, at))
            result = after if self._basis is None else x + (after - before) @ tensor(-1, "basis")
        if self._transform.dropped:
            result = result[..., [i for i in range(x.shape[-1]) if i not in self._transform.dropped]]
        return result.to(vectors.dtype) if vectors.is_floating_point() else result


def _shift(step: Step, x: "torch.Tensor", part: Callable[[str], "torch.Tensor"]) -> "torch.Tensor":
    if isinstance(step, Rotation):
        return _turn((x - part("center")) @ part("axes").T, step.start, step.end) @ part("axes")
    if isinstance(step, Gate):
        side, own = ((torch.nn.functional.normalize(x, dim=-1) - part("center")) @ part("scores").T).unbind(-1)
        keep = (side.abs() + own - step.threshold + 0.5).clamp(0, 1)
        return (keep - 1).unsqueeze(-1) * (x @ part("read").T) @ part("write")
    return (x - part("center")) @ part("read").T @ part("write")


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
