"""The workflow. `graph` is the compiled graph that `langgraph.json` names; its input is `{"problem": "..."}`."""

from kemrp.graph.served import graph

__all__ = ["graph"]
