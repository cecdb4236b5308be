"""Signatures and verdicts of code that is not ours: OpenSSL's ML-DSA, and PQClean's."""

import importlib

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric import mldsa

from verifiers import FALCON


def pqclean(kind, padded=False):
    name = kind.replace("falcon", "falcon-padded") if padded else kind
    return importlib.import_module(f"pqcrypto.sign.{name.replace('-', '_')}")


def openssl_key(kind):
    return getattr(mldsa, f"MLDSA{kind[-2:]}PrivateKey").generate()


def host_accepts(kind, case):
    try:
        if kind in FALCON:
            return not case.ctx and bool(pqclean(kind).verify(case.pk, case.m, case.sig))
        public = getattr(mldsa, f"MLDSA{kind[-2:]}PublicKey").from_public_bytes(case.pk)
        public.verify(case.sig, case.m, case.ctx)
    except (InvalidSignature, ValueError):
        return False
    return True
