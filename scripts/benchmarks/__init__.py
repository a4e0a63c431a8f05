"""The parts of scripts/bench: each module here with a `main` is one."""
