"""What a config needs and lacks, found before anything is spent."""

from medsens.check.checks import check_config, check_jobs

__all__ = ["check_config", "check_jobs"]
