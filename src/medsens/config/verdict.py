from medsens.config.margins import VerdictSettings

__all__ = ["VerdictSettings"]
