"""`python without_landlock.py COMMAND...` runs a command as on a kernel that lacks Landlock."""

import errno
import os
import sys

from seccompy import Filter

if __name__ == "__main__":
    rules = Filter()
    rules.errno("landlock_create_ruleset", errno.ENOSYS)
    rules.load()
    os.execvp(sys.argv[1], sys.argv[1:])
