import sys

from nttc.cli import main

sys.exit(main())
