"""ML-KEM as FIPS 203 states it, for tests. Do not give it real keys."""

from nttc.schemes.ml_kem.standard import PARAMETER_SETS, MlKem

__all__ = ["PARAMETER_SETS", "MlKem"]
