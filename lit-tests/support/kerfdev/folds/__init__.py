"""Tests reductions that name no combiner against the plain loop."""
