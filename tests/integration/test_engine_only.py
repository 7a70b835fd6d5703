"""PATHYARD_ENGINE_ONLY, on a machine that seems to have no hiredis, OpenSSL or microhttpd."""

import json
import os
import pathlib
import subprocess

ROOT = pathlib.Path(__file__).parents[2]
ABSENT = ("hiredis", "openssl", "libssl", "libcrypto", "libmicrohttpd")


def test_it_configures_with_only_the_engines_libraries(tmp_path):
    modules = tmp_path / "modules"
    modules.mkdir()
    search = subprocess.check_output(["pkg-config", "--variable=pc_path", "pkg-config"], text=True)
    for folder in filter(None, f"{os.getenv('PKG_CONFIG_PATH', '')}:{search.strip()}".split(":")):
        for module in pathlib.Path(folder).glob("*.pc"):
            if not module.name.startswith(ABSENT) and not (modules / module.name).exists():
                (modules / module.name).symlink_to(module.resolve())
    environment = {**os.environ, "PKG_CONFIG_LIBDIR": str(modules), "PKG_CONFIG_PATH": ""}

    def configure(name, *options):
        command = ["cmake", "-S", ROOT, "-B", tmp_path / name, *options]
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    assert configure("whole").returncode != 0
    result = configure("engine", "-DPATHYARD_ENGINE_ONLY=ON")
    assert result.returncode == 0, result.stderr
    commands = json.loads((tmp_path / "engine/compile_commands.json").read_text())
    sources = [pathlib.Path(each["file"]).relative_to(ROOT.resolve()) for each in commands]
    assert {source.parts[0] for source in sources} == {"maps", "workers", "sdk"}
    assert not {"runtime", "client"} & {source.parts[1] for source in sources}
