#!/usr/bin/env python
"""The `chainmark` command, run from a checkout."""

from chainmark.cli import main

if __name__ == "__main__":
    main()
