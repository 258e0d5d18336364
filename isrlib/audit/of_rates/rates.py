"""How often each group's rows of each class are classified rightly, and the gap between the groups."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array

from isrlib.audit import resampling
from isrlib.audit.advice import Consequences, Cost, Limits, clearly_fell
from isrlib.audit.resampling import RESAMPLES, TAIL, Interval, interval, size_of, widest_gap
from isrlib.audit.result import Figures
from isrlib.audit.subject import Measurement, Subject
from isrlib.audit.units import FOLDS, count_by
from isrlib.concepts.label_checks import oddities
from isrlib.concepts.labels import NONE, Labels, crosstab
from isrlib.core.vectors import Floats
from isrlib.errors import listing, shown, warn

LIMITS = Limits(max_bias=0.05, max_cost=0.05)
FEWEST = FOLDS  # units in a cell


@dataclass(frozen=True, eq=False, kw_only=True)
class Rates(Measurement):
    """The arrays are by group, scored class and draw, with NaN for a cell that is too small."""

    rates: Floats
    noise: Floats  # errors that the rates might have
    accuracy: Floats  # draws
    surest_gaps: Floats  # for each class, the least gap that the intervals of all the cells at once allow

    @property
    def worst(self) -> Floats:
        return np.nanmin(self.rates, axis=(0, 1))

    def of_cell(self, group: int, place: int) -> Figures:
        """A group's rate in a class, and how far that is above the mean of the other groups' rates."""
        rates, noise = self.rates[:, place, 0], self.noise[:, place]
        others = ~np.isnan(rates) & (np.arange(len(rates)) != group)
        difference = rates[group] - rates[others].mean()
        return {
            "rate": float(rates[group]),
            "interval": _around(rates[group], noise[group], least=0),
            "difference": float(difference),
            "difference_interval": _around(difference, noise[group] - noise[others].mean(axis=0), least=-1),
        }


def _around(value: float, noise: Floats, least: float) -> Interval:
    low, high = np.clip(interval(value + noise), least, 1).tolist()
    return low, high


class RateSubject(Subject[Rates]):
    """Rows in cells of group and class. A cell with too few units is left out, and the rest of its class stays in."""

    units = "rows"
    score_name = "the gap between the groups"

    def __init__(self, groups: Labels, classes: Labels, units: np.ndarray, limits: Limits, seed: int) -> None:
        super().__init__(limits, seed)
        self.groups, self.classes, self.unit_of_row = groups, classes, units
        self.count = len(groups)
        self._shape = (len(groups.values), len(classes.values))
        self.cells = np.where(groups.known, groups.codes * len(classes.values) + classes.codes, NONE)
        self.row_counts = crosstab(groups, classes)
        self.unit_counts = count_by(units, self.cells, self.row_counts.size).reshape(self._shape)
        enough = self.unit_counts >= FEWEST
        self.scored_classes = np.flatnonzero(enough.sum(axis=0) >= 2)
        self.scored = enough[:, self.scored_classes]
        self._note_what_is_left_out()

        rng = np.random.default_rng(seed)
        self._bundles = resampling.bundled(units, rng)
        self._weights = resampling.weights(self._bundles.max() + 1, rng)
        # Five rows that are all right give the same rate in every resample, and yet prove little. This allows for that.
        doubt = 1.5 / (self.unit_counts[:, self.scored_classes, None] + 2)
        self._small_sample_noise = doubt * rng.normal(size=(*self.scored.shape, RESAMPLES))

    def cell_name(self, group: int, class_: int) -> str:
        return f"{self.groups.names[group]} in {self.classes.names[class_]}"

    def _note_what_is_left_out(self) -> None:
        def counted(chosen: np.ndarray) -> str:
            return listing(
                f"{self.cell_name(*cell)} has {self.unit_counts[tuple(cell)]}" for cell in np.argwhere(chosen)
            )

        for oddity in oddities(self.groups, self.classes):
            self.left_out.append(oddity)
            warn(oddity)
        merged = self.count - (self.unit_of_row.max() + 1)
        rows = "distinct rows" if merged else "rows"
        if merged:
            self.left_out.append(f"{merged:,} rows repeat another row or its id, and count as one with it.")
        if not self.groups.known.all():
            self.left_out.append(f"{np.sum(~self.groups.known):,} rows are in no group, and count only for accuracy.")
        small = (self.unit_counts > 0) & (self.unit_counts < FEWEST)
        if not len(self.scored_classes):
            self.shortage = (
                f"Two groups of {shown(self.groups.name)} each need {FEWEST} {rows} in a class of "
                f"{shown(self.classes.name)}, but {counted(self.unit_counts < FEWEST)}. Add rows."
            )
            return
        if small.any():
            self.left_out.append(f"The gap leaves out cells with under {FEWEST} {rows}: {counted(small)}.")
            self.doubts.append(f"a group has too few {rows} to judge ({counted(small)}, and each needs {FEWEST})")
            warn(self.left_out[-1])
        alone = np.delete(self.classes.names, self.scored_classes)
        if len(alone):
            self.left_out.append(f"In {listing(alone)} there are not two groups to compare.")
        unseen = np.array(self.groups.names)[~self.scored.any(axis=1) & ~small.any(axis=1)]
        if len(unseen):
            self.doubts.append(f"{listing(unseen)} shares no class with another group")

    def measure(self, right: np.ndarray) -> Rates:
        """The rates of a classifier that got these rows right."""
        hits, totals = self._sums(right), self._sums(np.ones(self.count))
        with np.errstate(invalid="ignore"):
            rates = hits / totals
        rates = np.where(totals > 0, rates, rates[..., :1])  # a resample may miss a small cell altogether
        rates[~self.scored] = np.nan
        deviations = rates[..., 1:] - rates[..., 1:].mean(axis=-1, keepdims=True)
        noise = deviations + self._small_sample_noise
        surest_gaps = _surest_gaps(rates[..., 0], noise)
        bias = size_of(rates, noise, widest_gap).at_least(float(np.sqrt(np.mean(surest_gaps**2))))
        accuracy = np.bincount(self._bundles, right) @ self._weights / (np.bincount(self._bundles) @ self._weights)

        gap, by_class = float(widest_gap(rates)[0]), rates[..., 0].T
        worst_place, worst_group = np.unravel_index(np.nanargmin(by_class), by_class.shape)
        figures = {
            "accuracy": float(accuracy[0]),
            "accuracy_interval": interval(accuracy[1:]),
            "gap": gap,
            "gap_interval": (min(bias.low, gap), max(bias.high, gap)),
            "gap_by_chance": float(widest_gap(deviations).mean()),
            "worst_group": float(np.nanmin(by_class)),
            "worst_is": self.cell_name(int(worst_group), self.scored_classes[worst_place]),
            "rates": {
                self.classes.names[class_]: {
                    name: float(rate) for name, rate in zip(self.groups.names, row, strict=True) if not np.isnan(rate)
                }
                for class_, row in zip(self.scored_classes, by_class, strict=True)
            },
        }
        return Rates(bias=bias, figures=figures, rates=rates, noise=noise, accuracy=accuracy, surest_gaps=surest_gaps)

    def _sums(self, values: np.ndarray) -> Floats:
        """Draws of the sum over each cell of the scored classes."""
        known = self.cells != NONE
        entries = (values[known].astype(float), (self.cells[known], self._bundles[known]))
        by_bundle = coo_array(entries, shape=(self.row_counts.size, len(self._weights))).tocsr()
        return (by_bundle @ self._weights).reshape(*self._shape, -1)[:, self.scored_classes]

    def doubts_of(self, measured: Rates) -> list[str]:
        """The gap is a mean over the classes, in which many fair ones could hide one that is not."""
        if measured.bias.high >= self.limits.max_bias:
            return self.doubts
        unfair = self.scored_classes[measured.surest_gaps > self.limits.max_bias]
        names = listing(self.classes.names[at] for at in unfair)
        return [*self.doubts, f"the gap in {names} alone is clearly over your limit"] if len(unfair) else self.doubts

    def consequences(self, before: Rates, after: Rates, tries: int) -> Consequences:
        cost = Cost.from_draws("accuracy", before.accuracy - after.accuracy, tries)
        if not clearly_fell(before.worst, after.worst):
            return Consequences(cost)
        change = f"right {after.worst[0]:.0%} of the time, where it was {before.worst[0]:.0%}"
        return Consequences(cost, [f"the worst-served group is clearly worse off ({change})"])


def _surest_gaps(rates: Floats, noise: Floats) -> Floats:
    """A small, noisy cell cannot drown these, as it can the gap of all the cells together."""
    deviation = noise.std(axis=-1)
    reach = np.quantile(np.nanmax(np.abs(noise) / deviation[..., None], axis=(0, 1)), 1 - TAIL)
    highest_floor = np.nanmax(rates - reach * deviation, axis=0)
    lowest_ceiling = np.nanmin(rates + reach * deviation, axis=0)
    return np.maximum(highest_floor - lowest_ceiling, 0)
