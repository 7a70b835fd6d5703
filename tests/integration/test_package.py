"""The installed program and the Debian package, away from the checkout."""

import pathlib
import subprocess


def output_of(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


def test_the_installed_program_runs(program, folder):
    output_of("cmake", "--install", pathlib.Path(program).parent, "--prefix", folder, cwd=folder)
    assert "a second" in output_of(folder / "bin/pathyard", "demo", cwd=folder)


def test_the_package_has_the_program_and_names_what_it_needs(program, folder):
    output_of("cpack", "--config", pathlib.Path(program).parent / "CPackConfig.cmake", cwd=folder)
    (package,) = folder.glob("pathyard_*.deb")
    assert "libhiredis" in output_of("dpkg-deb", "--field", package, "Depends", cwd=folder)
    output_of("dpkg-deb", "--extract", package, "root", cwd=folder)
    assert output_of(folder / "root/usr/bin/pathyard", "--version", cwd=folder).startswith(
        "pathyard"
    )
    assert (folder / "root/usr/lib/systemd/system/pathyard.service").is_file()
    assert (folder / "root/usr/share/doc/pathyard/pathyard.example.yaml").is_file()
