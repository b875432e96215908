"""Times the workflow as users run it. Words after the command choose sections; Linux only."""

import sys

from sections import SECTIONS

for name in sys.argv[1:] or SECTIONS:
    print(f"\n### {name}\n", flush=True)
    for line in SECTIONS[name]():
        print(line, flush=True)
