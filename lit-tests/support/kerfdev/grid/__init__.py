"""Checks of grid fusion: its verdicts on written plans, and its results on random chains."""
