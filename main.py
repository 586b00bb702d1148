"""Runs Regress from a checkout: `uv run main.py [FILE]`."""

from regress_gui.cli import run

if __name__ == "__main__":
    run()
