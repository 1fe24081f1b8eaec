"""The conditions that reword by rule."""
