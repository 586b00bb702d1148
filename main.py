"""Runs Regress from a checkout: `uv run main.py [FILE]`."""

from regress_gui.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
