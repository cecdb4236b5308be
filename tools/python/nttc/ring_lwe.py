"""The host's side of Ring-LWE encryption."""

from nttc.schemes.ring_lwe.host import RingLwe

__all__ = ["RingLwe"]
