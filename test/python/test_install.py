"""Each way to install gives a working nttc outside the checkout.

Only the first of pip's builds compiles much: ccache serves the others, given a build folder one
level below the source and no precompiled headers.
"""

import fcntl
import os
import shutil
import sys

import pytest

from projects import ROOT, assert_prints_square, documented, run, write_cmake_project

# Nothing may lead back to the checkout.
CLEAN = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
CLEAN["CMAKE_BUILD_PARALLEL_LEVEL"] = str(len(os.sched_getaffinity(0)))
SHARE_CACHE = [
    "--config-settings=build-dir=build",
    "--config-settings=cmake.define.CMAKE_DISABLE_PRECOMPILE_HEADERS=ON",
]


@pytest.fixture
def clone(tmp_path):
    """A repository that holds the working tree, uncommitted changes included."""
    folder = tmp_path / "clone"
    for name in run("git", "-C", ROOT, "ls-files", "-co", "--exclude-standard").splitlines():
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    run("git", "init", folder)
    run("git", "-C", folder, "add", ".")
    run("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Copy")
    return folder


def assert_commands_work(prefix, work):
    nttc = prefix / "bin" / "nttc"
    assert "ml-kem-768" in run(nttc, "list", cwd=work, env=CLEAN)
    run(nttc, "build", "ml-kem-768", "-o", "kem", cwd=work, env=CLEAN)
    assert any("keccak" in path.name for path in (work / "kem" / "src").iterdir())
    assert "mul_ntt" in run(nttc, "check", "ml-kem-ring", cwd=work, env=CLEAN)
    stage = run(nttc, "build", "paper-256", "--emit", "ntt", cwd=work, env=CLEAN)
    assert "7681" in run(prefix / "bin" / "nttc-opt", input=stage, env=CLEAN)


def assert_cmake_package_follows_the_spec(prefix, work):
    project = work / "project"
    project.mkdir()
    write_cmake_project(project, documented("firmware.md", "cmake")[1])
    (project / "ring.toml").write_text("n = 16\nq = 97\n")
    (project / "main.c").write_text('#include "out/nttc/ring/library/examples/square_c/main.c"\n')
    run("cmake", "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}", "-B", "out", cwd=project, env=CLEAN)
    run("cmake", "--build", "out", cwd=project, env=CLEAN)
    assert_prints_square(project / "out" / "firmware", "atmega328p", 16, 97)
    assert "no work to do" in run("cmake", "--build", "out", cwd=project, env=CLEAN)
    (project / "ring.toml").write_text("n = 32\nq = 7681\nself_test = true\nname = 'renamed'\n")
    run("cmake", "--build", "out", cwd=project, env=CLEAN)
    assert_prints_square(project / "out" / "firmware", "atmega328p", 32, 7681)


def test_cmake_install(tmp_path):
    run("cmake", "--install", ROOT / "build", "--prefix", tmp_path / "staged")
    prefix = (tmp_path / "staged").rename(tmp_path / "moved")
    assert_commands_work(prefix, tmp_path)
    assert_cmake_package_follows_the_spec(prefix, tmp_path)


@pytest.mark.parametrize("way", ["folder", "wheel", "git"])
def test_pip_install(tmp_path, clone, way):
    prefix = tmp_path / "venv"
    run(sys.executable, "-m", "venv", prefix)
    pip = prefix / "bin" / "pip"
    source = f"git+{clone.as_uri()}" if way == "git" else clone
    # Builds that ran side by side would each miss the cache.
    with (ROOT / "build" / "install.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if way == "wheel":
            run(pip, "wheel", "--no-deps", *SHARE_CACHE, "-w", tmp_path, source, env=CLEAN)
            (source,) = tmp_path.glob("nttc-*.whl")
        run(pip, "install", "--no-compile", *SHARE_CACHE, source, env=CLEAN)
    shutil.rmtree(clone)

    script = "import nttc; print(nttc.__file__, nttc.compile('falcon-512').name)"
    location, name = run(prefix / "bin" / "python", "-c", script, cwd=tmp_path, env=CLEAN).split()
    assert location.startswith(str(prefix))
    assert name == "falcon_512"
    assert_commands_work(prefix, tmp_path)
    assert_cmake_package_follows_the_spec(prefix, tmp_path)
