"""The installed program and libraries, and the Debian package, away from the checkout."""

import pathlib
import subprocess

GAME_IN_CPP = """
#include <pathyard/client.h>
#include <pathyard/engine.h>
int main()
{
    pathyard_options options{};
    options.url = "unix:///dev/null/redis.sock";
    pathyard_client *client = pathyard_open(&options, nullptr);
    pathyard_request request{};
    request.json = "not JSON";
    bool ok = pathyard_submit(client, &request) && pathyard_result_error(pathyard_wait(client, -1));
    pathyard_close(client);

    pathyard_engine *engine = pathyard_engine_create(0);
    pathyard_query query{};
    query.world = "town";
    query.to = {2, 0};
    ok = ok && pathyard_engine_load(engine, "town", "town.txt");
    ok = ok && pathyard_engine_path(engine, &query)->cost == 6;
    pathyard_engine_destroy(engine);
    return !ok;
}
"""


def output_of(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


def check_outside_projects_link(prefix, folder):
    """The installed example with CMake, and a C++ program with pkg-config."""
    examples = prefix / "share/doc/pathyard/docs/examples"
    output_of("cmake", "-S", examples, "-B", "shard", f"-DCMAKE_PREFIX_PATH={prefix}", cwd=folder)
    output_of("cmake", "--build", "shard", cwd=folder)
    for name in "shard", "match":
        assert b"usage" in subprocess.run([folder / "shard" / name], capture_output=True).stderr

    (folder / "town.txt").write_text(".#.\n.#.\n...\n")
    walk = output_of(folder / "shard/walker", "town.txt", "0", "0", "2", "0", cwd=folder)
    cost, error = (float(line.split()[-1]) for line in walk.splitlines())
    assert 4.16 <= cost < 4.5 and error <= 0.5  # the shortest line, with its corners rounded

    modules = list(prefix.glob("**/pkgconfig/pathyard-*.pc"))
    libraries = modules[0].parents[1]
    assert "hiredis" not in output_of("ldd", libraries / "libpathyard-engine.so", cwd=folder)
    flags = output_of("pkg-config", "--cflags", "--libs", *modules, cwd=folder).split()
    flags += ["-std=c++11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-Wl,-rpath,{libraries}"]
    (folder / "game.cpp").write_text(GAME_IN_CPP)
    output_of("g++", "game.cpp", "-o", "game", *flags, cwd=folder)
    output_of(folder / "game", cwd=folder)

    for library in libraries.glob("libpathyard-*.so"):
        symbols = output_of("nm", "-D", "--defined-only", "-j", library, cwd=folder).split()
        assert symbols and all(symbol.startswith("pathyard_") for symbol in symbols)


def test_the_installed_program_runs_and_the_library_links(program, folder):
    output_of("cmake", "--install", pathlib.Path(program).parent, "--prefix", folder, cwd=folder)
    assert "a second" in output_of(folder / "bin/pathyard", "demo", cwd=folder)
    check_outside_projects_link(folder, folder)


def test_the_package_has_the_program_and_names_what_it_needs(program, folder):
    output_of("cpack", "--config", pathlib.Path(program).parent / "CPackConfig.cmake", cwd=folder)
    (package,) = folder.glob("pathyard_*.deb")
    assert "libhiredis" in output_of("dpkg-deb", "--field", package, "Depends", cwd=folder)
    output_of("dpkg-deb", "--extract", package, "root", cwd=folder)
    needs = output_of("dpkg-deb", "--field", package, "Depends", cwd=folder)
    assert "assimp" not in needs and "recast" not in needs
    assert not (folder / "root/usr/bin/pathyard-bake").exists()
    if pathlib.Path(program).with_name("pathyard-bake").exists():
        (baker,) = folder.glob("pathyard-bake_*.deb")
        assert "libassimp" in output_of("dpkg-deb", "--field", baker, "Depends", cwd=folder)
        assert "./usr/bin/pathyard-bake" in output_of("dpkg-deb", "--contents", baker, cwd=folder)
    assert output_of(folder / "root/usr/bin/pathyard", "--version", cwd=folder).startswith(
        "pathyard"
    )
    assert (folder / "root/usr/lib/systemd/system/pathyard.service").is_file()
    assert (folder / "root/usr/share/doc/pathyard/pathyard.example.yaml").is_file()
    check_outside_projects_link(folder / "root/usr", folder)
