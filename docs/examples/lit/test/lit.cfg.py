# lit runs this file with `config` defined.
# ruff: noqa: F821
import nttc.lit

nttc.lit.configure(config)
