import sys

from pytest_mobsmoke.cli.main import main

sys.exit(main())
