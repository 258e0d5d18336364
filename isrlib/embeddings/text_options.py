"""What the user said about a table's texts and the model that encodes them."""

from dataclasses import dataclass

from isrlib.core.made_by import MadeBy
from isrlib.embeddings.encoder import Encoder
from isrlib.errors import IsrError, one_of


@dataclass(frozen=True, kw_only=True)
class TextOptions:
    column: str | None = None
    model: str | None = None
    role: str | None = None  # query or document
    query_prefix: str | None = None
    document_prefix: str | None = None
    remembered: MadeBy | None = None  # by a transform; its prefixes stand where none is given

    def __post_init__(self) -> None:
        one_of("The role", self.role, ("query", "document", None))
        if (self.query_prefix or self.document_prefix) and not self.model:
            raise IsrError("A prefix is put before a text for its model, so it needs --model.")

    def encoder(self) -> Encoder | None:
        if not self.model:
            return None
        old = self.remembered
        query, document = (old.query_prefix, old.document_prefix) if old else ("", "")
        return Encoder(
            self.model,
            query_prefix=query if self.query_prefix is None else self.query_prefix,
            document_prefix=document if self.document_prefix is None else self.document_prefix,
        )
