"""What kernels must compute, from the definitions. It shares nothing with the compiler."""

from nttc.reference.ring import Ring

__all__ = ["Ring"]
