"""Runs small real Spark jobs with planted faults and records what they log."""
