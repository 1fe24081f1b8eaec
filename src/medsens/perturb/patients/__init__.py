"""Edits to who is asking, and how. They need no model, key or parser."""
