"""Task texts as vectors of length 1: a sentence embedding if the `embeddings` extra is there, else TF-IDF."""

from pathlib import Path
from typing import TYPE_CHECKING

from trusttrace.errors import InputError
from trusttrace.extras import has_extra
from trusttrace.progress import log

if TYPE_CHECKING:
    from trusttrace.analytics.answers.domains import Vectors

DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
TFIDF = "tfidf"
# A word, or a character of a script that leaves no spaces between words.
_TOKEN = r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]|\w\w+|^.$|^\W|^\w"


def text_vectors(texts: list[str], embedding: str | Path | None = None) -> "Vectors":
    """`embedding` is a model's name on the hub, a model's folder, or `tfidf`."""
    if embedding is None and has_extra("embeddings"):
        try:
            return _embedded(texts, DEFAULT_MODEL)
        except InputError as error:
            log.warning("%s TF-IDF is used in its place.", error)
    elif embedding not in (None, TFIDF):
        return _embedded(texts, str(embedding))
    from sklearn.feature_extraction.text import TfidfVectorizer  # slow to import

    return TfidfVectorizer(token_pattern=_TOKEN, sublinear_tf=True).fit_transform(texts)


def _embedded(texts: list[str], name: str) -> "Vectors":
    from sentence_transformers import SentenceTransformer
    from transformers.utils.logging import disable_progress_bar

    disable_progress_bar()
    try:
        model = SentenceTransformer(name)
    except (OSError, ValueError) as error:
        raise InputError(f"The embedding {name} can't be loaded: {str(error).splitlines()[0]}") from error
    return model.encode(texts, normalize_embeddings=True, show_progress_bar=False)
