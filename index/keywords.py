"""The keyword index: BM25 by tantivy, kept in step with the database."""

import math
from collections.abc import Collection, Sequence
from pathlib import Path

import tantivy
from tantivy import Occur, Query

from ..core.database import Database
from ..core.errors import LibraryError
from .passages import indexed
from .seal import Change, empty, latest_change, seal, sealed_at
from .terms import analyzer, words

_SHORTEST_TYPO = 5
# In a library of three passages, a word that is in two of them is still not a common word.
_FEWEST_PASSAGES = 200


class Keywords:
    """A view of the index as it stood when it was opened. Hold the index lock to open one."""

    def __init__(self, folder: Path, database: Database) -> None:
        builder = tantivy.SchemaBuilder()
        builder.add_integer_field("id", stored=True)
        builder.add_integer_field("reading", indexed=True)
        builder.add_text_field("text", tokenizer_name="quoth", index_option="freq")
        self._schema = builder.build()
        held = sealed_at(folder, database)
        if held is None:
            empty(folder)
        try:
            index = tantivy.Index(self._schema, str(folder))
            index.register_tokenizer("quoth", analyzer())
            index.config_reader("manual")
            if held != (latest := latest_change(database)):
                _replay(index, database, held or Change())
                seal(folder, latest)
            index.reload()
        except ValueError as error:  # How tantivy reports a full disk, and every other fault.
            raise LibraryError(f"Could not write the keyword index in {folder}: {error}") from error
        self._searcher = index.searcher()

    def rarity(self, term: str) -> float:
        """Inverse document frequency, from near 0 for a term in every passage to 1 for one in none."""
        count, total = self._searcher.doc_freq("text", term), max(self._searcher.num_docs, _FEWEST_PASSAGES)
        return max(0.02, math.log((total + 1) / (count + 0.5)) / math.log(2 * total + 2))

    def knows(self, term: str) -> bool:
        return self._searcher.doc_freq("text", term) > 0

    def search(self, terms: Sequence[str], k: int, readings: Collection[int] | None = None) -> list[int]:
        """Passage ids, best first. Queries are built from terms, so no text of the user's is ever syntax."""
        query = Query.boolean_query([(Occur.Should, self._clause(term)) for term in dict.fromkeys(terms)])
        if readings is not None:
            allowed = Query.const_score_query(Query.term_set_query(self._schema, "reading", list(readings)), 0)
            query = Query.boolean_query([(Occur.Must, query), (Occur.Must, allowed)])
        hits = self._searcher.search(query, k, count=False).hits
        return [key for _, key in sorted((-score, self._searcher.doc(address)["id"][0]) for score, address in hits)]

    def _clause(self, term: str) -> Query:
        if len(term) >= _SHORTEST_TYPO and term.isalpha() and not self.knows(term):
            # A fuzzy match scores 1, where BM25 would give a rare word several times that.
            return Query.boost_query(Query.fuzzy_term_query(self._schema, "text", term, distance=1), 4)
        return Query.term_query(self._schema, "text", term, index_option="freq")


def _replay(index: tantivy.Index, database: Database, since: Change) -> None:
    changes = database.rows("SELECT * FROM changes WHERE id > ? AND kind != 'named' ORDER BY id", since.id)
    if not changes:
        return
    writer = index.writer(heap_size=100_000_000, num_threads=1)
    try:
        for change in changes:
            if change["kind"] == "dropped":
                writer.delete_documents_by_query(Query.term_query(index.schema, "reading", change["reading"]))
                continue
            for passage in indexed(database, change["first"], change["last"]):
                document = tantivy.Document()
                document.add_integer("id", passage.id)
                document.add_integer("reading", passage.reading)
                document.add_text("text", " ".join(words(" ".join((*passage.context, passage.text)))))
                writer.add_document(document)
        writer.commit()
    finally:
        writer.wait_merging_threads()
