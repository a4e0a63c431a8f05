"""Measuring and testing kerf-stateful."""
