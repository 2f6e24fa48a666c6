#!/bin/sh
# Playwright starts one program, with arguments of its own. This puts the command from confinement.py before them.
eval "exec $CONFINED_COMMAND" '"$@" 9<"$DISPLAY_COOKIES"'
