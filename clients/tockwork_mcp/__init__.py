"""The Hub's tasks as MCP tools for chat assistants."""
