"""Tab completion, through the scripts that the shells load."""

import os
import shlex
import shutil
import subprocess
import sys

import pytest

# Each stands in for the line editor: it sets the words as typed, and prints what the completion function offers.
SCRIPTS = {
    "bash": """
        eval "$(_LATENTSIG_COMPLETE=bash_source latentsig)"
        COMP_WORDS=(latentsig {line})
        COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        compopt() {{ [ "$2" = default ] && echo files; }}
        _latentsig_completion latentsig
        printf '%s\\n' "${{COMPREPLY[@]}}"
    """,
    "zsh": """
        compdef() {{ : }}
        compadd() {{ print -l -- ${{(P)@[-1]}} }}
        _describe() {{ print -l -- ${{${{(P)3}}%%:*}} }}
        _path_files() {{ print files }}
        eval "$(_LATENTSIG_COMPLETE=zsh_source latentsig)"
        words=(latentsig {line})
        CURRENT=$#words
        _latentsig_completion
    """,
}


@pytest.mark.parametrize("shell", SCRIPTS)
@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("di", ["discover", "differential"]),
        ("discover x --measured", ["--measured-in", "--measured-annotation"]),
        ("discover x --seed 1 --seed 2 --kind c", ["classes", "continuous"]),
        ("discover x --samples s", ["files"]),
    ],
)
def test_the_shell_completes(shell, line, offered, write):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    program = write("bin/latentsig", f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m latentsig "$@"\n')
    program.chmod(0o755)
    environment = os.environ | {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}
    script = SCRIPTS[shell].format(line=line)
    done = subprocess.run([shell, "-c", script], env=environment, capture_output=True, text=True)
    assert (done.stdout.split(), done.stderr) == (offered, "")
