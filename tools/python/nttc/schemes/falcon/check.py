"""What `nttc check` does with a Falcon library."""

from nttc.schemes.falcon.cases import FalconCases
from nttc.schemes.signatures.checks import SignatureChecks

_CHECKS = SignatureChecks(FalconCases)
source, headers, macros = _CHECKS.source, _CHECKS.headers, _CHECKS.macros
measure, check = _CHECKS.measure, _CHECKS.check
