"""Feeds every pass real, random and damaged modules. See docs/contributing.md."""
