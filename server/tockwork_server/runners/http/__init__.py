"""The `http` job type. The Hub checks its arguments, and a Python worker makes the request."""
