"""A transform as a layer of a sentence-transformers model."""


class TransformLayer: ...
