"""What `nttc prove` prints."""

from nttc.commands.table import format_table
from nttc.proof import Proof


def format_proof(proof: Proof, *, is_users_firmware: bool) -> str:
    rows = [
        [name, None if kernel.address is None else f"{kernel.address:#x}", kernel.status]
        for name, kernel in proof.kernels.items()
    ]
    statuses = [kernel.status for kernel in proof.kernels.values()]
    lines = [format_table(["kernel", "address", "result"], rows), ""]
    lines += [f"FAILED {failure}" for failure in proof.failures]
    if is_users_firmware and any(kernel.instruction is not None for kernel in proof.kernels.values()):
        lines.append("The firmware must come from this spec, these overrides and this nttc.")
    if proof.passed:
        which = "Each kernel that is present" if "absent" in statuses else "Each kernel"
        lines.append(f"{which} equals its definition for all inputs within the header's bounds.")
    if proof.passed and proof.library.spec.scheme:
        lines.append("The scheme's own C and assembly are not proven: nttc check tests them.")
    return "\n".join(lines)
