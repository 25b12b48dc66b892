"""`python -m lockstep` is the `lockstep` command."""

from lockstep_native import run_program

run_program()
