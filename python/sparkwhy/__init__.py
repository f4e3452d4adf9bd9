"""Tells you why a Spark job failed or ran slowly, and what to change."""

from sparkwhy._call_sites import CallSites, record_call_sites
from sparkwhy._core import VERSION, SparkwhyError
from sparkwhy._diagnose import diagnose, diagnose_all
from sparkwhy._report import Report

__version__ = VERSION
__all__ = ["CallSites", "Report", "SparkwhyError", "diagnose", "diagnose_all", "record_call_sites"]
