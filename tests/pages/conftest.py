import pytest

from kemrp import Solver
from tests.support import HashEmbedder, ScriptedModel, script


@pytest.fixture
def solver_with(small_graph):
    def make(settings=None, **replies):
        model = ScriptedModel(respond=script(**replies))
        return Solver(model, embedder=HashEmbedder(), kg=small_graph, **(settings or {}))

    return make
