"""The workflows that `langgraph.json` names: `graph` solves, `chat` converses and `diagnose` finds a mistake."""

from kemrp.graph.served import chat, diagnose, graph

__all__ = ["chat", "diagnose", "graph"]
