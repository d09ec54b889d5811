"""The Hub's HTTP side: the gate, JSON-RPC and the other routes."""
