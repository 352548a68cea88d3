#!/usr/bin/env python
"""The `handweb` command, under the name that Django's users look for."""

import sys

from handweb.cli import main

if __name__ == "__main__":
    sys.exit(main())
