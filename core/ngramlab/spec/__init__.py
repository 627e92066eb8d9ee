"""The experiment spec: pydantic models, read from YAML with line numbers."""
