"""The models and graphs that problems share. Each is loaded once, when it is first needed, from any thread."""

import copy
import threading
from functools import cache, lru_cache
from pathlib import Path

from langchain_core.embeddings import Embeddings

from kemrp.core.errors import InputError
from kemrp.core.language import Language
from kemrp.core.settings import Settings
from kemrp.kg.concepts import ConceptGraph
from kemrp.kg.files.loading import load_graph
from kemrp.kg.retrieval.library import Library
from kemrp.kg.retrieval.retriever import Retriever
from kemrp.models.chat import Chat, ChatRunnable
from kemrp.models.embedding.embedder import HubEmbedder
from kemrp.models.loading import load_chat
from kemrp.models.profiles import Profile
from kemrp.models.providers import provider_and_name
from kemrp.problems.solved import read_solved
from kemrp.prompts.templates import check_overrides

_BUNDLED = ("en", "zh")
_bundled_graph = cache(load_graph)
_bundled_lock = threading.Lock()


class Resources:
    def __init__(
        self,
        settings: Settings,
        model: ChatRunnable | None = None,
        embedder: Embeddings | None = None,
        graph: ConceptGraph | None = None,
    ) -> None:
        """An object that is given takes the place of its setting. A bad profile or file fails here."""
        Profile().overridden(settings)
        check_overrides(settings.prompts)
        self.settings = settings
        self._chat = None if model is None else load_chat(settings, model)
        self._embedder = embedder
        self._graph = graph or (load_graph(settings.kg) if settings.kg and settings.kg not in _BUNDLED else None)
        self.library = Library(read_solved(Path(settings.examples))) if settings.examples else None
        self._retrievers: dict[tuple[str | None, int | None], Retriever] = {}
        self._chat_lock, self._graph_lock = threading.Lock(), threading.Lock()
        self.chosen_model: str | None = None
        self._by_model: dict[str, Resources] = {}

    def with_model(self, name: str | None) -> "Resources":
        """The same graphs, with one of the models on offer. None means the default."""
        if not name:
            return self
        if name not in (offered := self.settings.offered_models):
            raise InputError(f"The model {name!r} is not on offer. The models are: {', '.join(offered)}.")
        if name not in self._by_model:
            other = copy.copy(self)
            other.chosen_model, other.settings = name, _settings_for(name, self.settings)
            other._chat, other._chat_lock = None, threading.Lock()
            self._by_model.setdefault(name, other)
        return self._by_model[name]

    @property
    def chat(self) -> Chat:
        with self._chat_lock:
            self._chat = self._chat or load_chat(self.settings)
            return self._chat

    def graph(self, language: Language) -> ConceptGraph:
        """The whole graph that serves this language."""
        return self._graph or _bundled_graph(self.settings.kg or language)

    def retriever(self, language: Language, max_grade: int | None) -> Retriever:
        bundled = None if self._graph else self.settings.kg or language
        if bundled and self._embedder is None:
            with _bundled_lock:
                return _bundled_retriever(bundled, max_grade, self.settings.embedder, self.settings.chroma_url)
        with self._graph_lock:
            if (key := (bundled, max_grade)) not in self._retrievers:
                embedder = self._embedder or HubEmbedder(self.settings.embedder)
                self._retrievers[key] = _retriever(self.graph(language), max_grade, embedder, self.settings.chroma_url)
            return self._retrievers[key]


def _settings_for(model: str, default: Settings) -> Settings:
    """The default model's address, style and profile hold only for models of the same provider."""
    settings = default.model_copy(update={"model": model})
    if provider_and_name(settings)[0] == provider_and_name(default)[0]:
        return settings
    return settings.model_copy(update=dict.fromkeys(("base_url", "extra_body", "style", "profile")))


@lru_cache(8)
def _bundled_retriever(name: str, max_grade: int | None, embedder: str, chroma_url: str | None) -> Retriever:
    """Kept for the process, so that `kemrp.solve` in a loop is as quick as a Solver."""
    return _retriever(_bundled_graph(name), max_grade, HubEmbedder(embedder), chroma_url)


def _retriever(graph: ConceptGraph, max_grade: int | None, embedder: Embeddings, chroma_url: str | None) -> Retriever:
    graph = graph if max_grade is None else graph.up_to_grade(max_grade)
    if not graph.concepts:
        raise InputError(f"The graph has no concepts{'' if max_grade is None else f' up to grade {max_grade}'}.")
    return Retriever(graph, embedder, chroma_url)
