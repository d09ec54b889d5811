"""The Hub's tasks as MCP tools for chat assistants."""

USUAL_ROLE = "operate"
