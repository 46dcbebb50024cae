"""KEMRP as tools for LangChain agents and MCP clients."""
