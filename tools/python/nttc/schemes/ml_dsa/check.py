"""What `nttc check` does with an ML-DSA library."""

from nttc.schemes.ml_dsa.cases import MlDsaCases
from nttc.schemes.signatures.checks import SignatureChecks

_CHECKS = SignatureChecks(MlDsaCases)
source, headers, macros = _CHECKS.source, _CHECKS.headers, _CHECKS.macros
measure, check = _CHECKS.measure, _CHECKS.check
