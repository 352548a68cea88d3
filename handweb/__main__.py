import sys

from handweb.cli import main

sys.exit(main())
