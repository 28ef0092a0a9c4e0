import sys

from crossdoc.cli import main

if __name__ == "__main__":
    sys.exit(main())
