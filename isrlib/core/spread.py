"""The covariance of some rows, held as thin factors so that wide vectors need no d x d matrix."""

from dataclasses import dataclass

import numpy as np

from isrlib.core.vectors import Floats


@dataclass(frozen=True, eq=False)
class Spread:
    mean: Floats
    axes: Floats  # orthonormal rows, no more of them than there were rows
    variances: Floats

    @classmethod
    def of(cls, rows: Floats, shares: Floats | None = None) -> "Spread":
        """`shares` weight the rows, and add up to 1."""
        shares = np.full(len(rows), 1 / len(rows), rows.dtype) if shares is None else shares
        mean = shares @ rows
        scaled = (rows - mean) * np.sqrt(shares)[:, None]
        if len(rows) < rows.shape[1]:
            _, deviations, axes = np.linalg.svd(scaled.astype(float), full_matrices=False)
            return cls(mean=mean, axes=axes, variances=deviations**2)
        variances, columns = np.linalg.eigh((scaled.T @ scaled).astype(float))
        return cls(mean=mean, axes=columns.T, variances=np.maximum(variances, 0))

    @property
    def level(self) -> float:
        """tr(S) / d: the variance of an average direction."""
        return float(self.variances.sum()) / len(self.mean)

    def reader(self, directions: Floats, scale: float, ridge: float) -> Floats:
        """For each v_i, the a of least a'(scale S + ridge level I)a with a . v_i = 1 and the other a . v_j = 0."""
        inside, floor = directions @ self.axes.T, ridge * self.level
        whitened = inside / (scale * self.variances + floor) @ self.axes
        if len(self.axes) < len(self.mean):
            whitened += (directions - inside @ self.axes) / floor
        return np.linalg.solve(whitened @ directions.T, whitened)
