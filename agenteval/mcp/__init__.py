"""The MCP front door. Only `server` needs the `mcp` extra."""
