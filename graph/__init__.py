"""The workflows. `graph` solves and `diagnose` finds a pupil's mistake; `langgraph.json` names them."""

from kemrp.graph.served import diagnose, graph

__all__ = ["diagnose", "graph"]
