"""How nttc owns up to a fault of its own, in the compiler's words."""


def fault_message(cause: str) -> str:
    return (
        f"nttc: internal error: {cause}\n"
        "  this is a fault of nttc, not of the spec; please report it, with the spec"
    )
