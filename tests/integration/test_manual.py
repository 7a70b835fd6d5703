"""The man page and the completions, in the programs that read them."""

import os
import pathlib
import pty
import re
import select
import subprocess

import pytest
from harness import PATIENCE

# What is typed before Tab, and what the shell makes of it.
COMPLETIONS = [
    ("pathyard stre", "pathyard stress"),
    ("pathyard stress --in-f", "pathyard stress --in-flight"),
    ("pathyard serve --cache-s", "pathyard serve --cache-size"),
    ("pathyard path --map val", "pathyard path --map valley.map"),
    ("pathyard path --map=val", "pathyard path --map=valley.map"),
    ("pathyard send val", "pathyard send valley.map"),
]


@pytest.fixture
def home(run, folder):
    """The environment of a user who has only a map file and the three scripts."""
    (folder / "valley.map").touch()
    for shell, name in [("bash", "bash"), ("zsh", "_pathyard"), ("fish", "fish")]:
        (folder / name).write_text(run("completion", shell))
    return {"PATH": os.environ["PATH"], "HOME": str(folder), "TERM": "dumb", "LC_ALL": "C.UTF-8"}


def test_the_man_page_has_all_that_the_help_has(run, home):
    shown = subprocess.run(
        ["man", "--warnings=w", "--local-file", "-"],
        input=run("manual"),
        env={**home, "MANWIDTH": "80"},
        capture_output=True,
        text=True,
    )
    assert (shown.returncode, shown.stderr) == (0, "")
    page = " ".join(shown.stdout.split())
    commands = re.findall(r"^  (\w+) ", run("--help"), re.MULTILINE)
    assert len(commands) >= 15
    for command in commands:
        assert " ".join(run(command, "--help").split()[1:]) in page


def read_until(terminal, pattern):
    seen = ""
    while not (match := re.search(pattern, seen)):
        assert select.select([terminal], [], [], PATIENCE)[0], seen
        seen += os.read(terminal, 4096).decode()
    return match


@pytest.mark.parametrize(
    "shell, setup",
    [
        ("bash --norc", "source ./bash"),
        ("zsh -f", "fpath=($PWD $fpath); autoload compinit; compinit -u -D"),
    ],
    ids=["bash", "zsh"],
)
def test_tab_in_a_terminal(folder, home, shell, setup):
    terminal, other_end = pty.openpty()
    ends = dict.fromkeys(["stdin", "stdout", "stderr"], other_end)
    process = subprocess.Popen(["setsid", "--ctty", *shell.split()], cwd=folder, env=home, **ends)
    try:
        echo = 'pathyard() { echo "<$((6*7))>pathyard $*<"; }'
        os.write(terminal, f"{setup}; {echo}; pathyard\n".encode())
        read_until(terminal, "<42>")
        for typed, completed in COMPLETIONS:
            os.write(terminal, f"{typed}\t\n".encode())
            assert read_until(terminal, "<42>(pathyard .+)<")[1].rstrip("=") == completed
    finally:
        process.kill()
        process.wait()
        os.close(terminal)
        os.close(other_end)


def test_fish(folder, home):
    script = "".join(f"complete -C '{typed}';" for typed, _ in COMPLETIONS)
    offers = subprocess.check_output(
        ["fish", "--no-config", "-c", f"source fish; {script}"], cwd=folder, env=home, text=True
    )
    words = [line.split("\t")[0] for line in offers.splitlines()]
    assert words == [completed.split()[-1] for _, completed in COMPLETIONS]


def test_an_unknown_shell(run):
    assert "expected bash, zsh or fish" in run("completion", "csh", status=2)


def test_they_are_installed(program, folder):
    built = pathlib.Path(program).parent
    if not (built / "service" / "pathyard.1").exists():
        pytest.skip("a sanitizer build does not make them")
    subprocess.run(["cmake", "--install", built, "--prefix", folder], check=True)
    for path in [
        "man/man1/pathyard.1",
        "bash-completion/completions/pathyard",
        "zsh/vendor-completions/_pathyard",
        "fish/vendor_completions.d/pathyard.fish",
    ]:
        assert "stress" in (folder / "share" / path).read_text()
