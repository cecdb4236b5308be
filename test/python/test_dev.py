"""What tools/dev installs, on systems that stand-ins for apt imitate."""

import shutil

import pytest

from projects import ROOT, run

STAND_INS = {
    "dpkg-query": '[ "$3" = "$INSTALLED" ] && printf installed',
    "apt-cache": '[ "$2" = "$OFFERED" ] && echo "  Candidate: 1.0" || echo "  Candidate: (none)"',
    "apt-get": 'echo "ran apt-get $*"',
    "sudo": 'exec "$@"',
}


def install_for_toolchain(folder, programs, **packages):
    """`tools/dev toolchain` wants patchelf and debian-archive-keyring, and has nothing to fetch."""
    for name in "tools", "bin", "build/avr-gcc-14/bin":
        (folder / name).mkdir(parents=True)
    shutil.copy(ROOT / "tools/dev", folder / "tools")
    for name in "bash", "dirname", "readlink", "env":
        (folder / "bin" / name).symlink_to(shutil.which(name))
    for name in programs:
        (folder / "bin" / name).write_text(f"#!/bin/sh\n{STAND_INS[name]}\n")
        (folder / "bin" / name).chmod(0o755)
    return run(folder / "tools/dev", "toolchain", env={"PATH": str(folder / "bin"), **packages})


def test_it_installs_what_apt_offers_and_lists_the_rest(tmp_path):
    output = install_for_toolchain(tmp_path, STAND_INS, OFFERED="patchelf")
    assert "--no-install-recommends patchelf\n" in output
    assert ":\n  debian-archive-keyring\n" in output


def test_it_leaves_alone_what_is_installed(tmp_path):
    packages = {"INSTALLED": "patchelf", "OFFERED": "patchelf"}
    assert "patchelf" not in install_for_toolchain(tmp_path, STAND_INS, **packages)


@pytest.mark.parametrize("programs", [[], ["dpkg-query"]])
def test_without_apt_it_lists_what_it_needs_and_goes_on(tmp_path, programs):
    output = install_for_toolchain(tmp_path, programs)
    assert "  debian-archive-keyring patchelf\n" in output
    assert "To use avr-gcc 14" in output
