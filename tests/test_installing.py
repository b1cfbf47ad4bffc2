"""The man page, the completions, `make install` and the Debian package."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from harness import IS_SANITIZED, ROOT, TRUPROF, build, need, run, truprof

BUILD = Path(TRUPROF).parent
plain_build_only = pytest.mark.skipif(IS_SANITIZED, reason="it is never installed")


@pytest.fixture(scope="module")
def options():
    """Each subcommand's long options, according to its --help."""
    commands = re.findall(r"^  ([a-z]+)  +[A-Z]", truprof("--help").stdout, re.M)
    assert {"record", "view", "generate"} <= set(commands)
    option = re.compile(r"^  (?:-\w,|   ) (--[\w-]+)", re.M)
    return {name: set(option.findall(truprof(name, "--help").stdout)) for name in commands}


def test_man_page_has_every_option_and_no_faults(options):
    need("groff")
    page = run("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=200n",
               input=truprof("generate", "man").stdout)
    assert page.stderr == ""
    sections = {part.split()[0]: part for part in page.stdout.split("\n   truprof ")}
    for command, names in options.items():
        assert names - {"--help"} <= set(re.findall(r"--[\w-]+", sections[command])), command


def bash_offers(line):
    script = truprof("generate", "bash").stdout + """
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _truprof
        echo "${COMPREPLY[@]}"
    """
    return run("bash", "-c", script, "bash", *line.split(" ")).stdout.split()


def fish_offers(line):
    script = truprof("generate", "fish").stdout + "complete -C $argv[1]"
    result = run("fish", "--no-config", "-c", script, line, env={**os.environ, "HOME": os.getcwd()})
    assert result.stderr == ""
    return [offer.split("\t")[0] for offer in result.stdout.splitlines()]


def zsh_offers(line):
    """zsh completes only in its line editor, so this types into one and notes what is offered."""
    Path("_truprof").write_text(truprof("generate", "zsh").stdout)
    Path("setup").write_text("""
        fpath=($PWD $fpath); autoload compinit; compinit -u -D
        compadd() {
            local -a found
            (( ${@[(I)-[ODA]]} )) || builtin compadd -O found "$@"
            print -l -- $found >> offers
            builtin compadd "$@"
        }
        finish() { zle complete-word; exit }
        zle -N finish; bindkey '^X' finish
        : > offers
    """)
    run("zsh", "-fc", """zmodload zsh/zpty; zpty shell zsh -fi; zpty -w shell 'source ./setup'
        zpty -r shell text '*setup*'; zpty -wn shell "$1"$'\\x18'; zpty -r shell >/dev/null; :""",
        "zsh", line)
    return Path("offers").read_text().split()


@pytest.mark.parametrize("shell, offers", [
    ("bash", bash_offers), ("fish", fish_offers), ("zsh", zsh_offers)])
def test_completions(options, shell, offers):
    need(shell)
    assert set(offers("truprof ")) >= set(options)
    assert set(offers("truprof view --")) == options["view"]
    assert set(offers("truprof --")) == options["record"]
    assert set(offers("truprof export --format ")) >= {"folded", "html", "svg"}


def check_main_job(prefix):
    """Profiles a program and makes a page, with nothing but what is under `prefix`."""
    program = prefix / "bin" / "truprof"
    assert str(ROOT) not in run("readelf", "-d", program).stdout
    run(program, "--", build("viewed.c", "-g"))
    assert "parse" in run(program, "report").stdout
    page = Path(run(program, "view", "--no-open").stdout.strip()).read_text()
    assert "viewer/main.js" in page and "HOT" in page

    os.remove("profile.tp")
    (library,) = prefix.rglob("libtruprof-pg.so")
    # The loader splits LD_PRELOAD at spaces, and the prefix may have one.
    run(build("viewed.c", "-pg"),
        env={"LD_LIBRARY_PATH": str(library.parent), "LD_PRELOAD": library.name})
    assert "parse" in run(program, "report").stdout


@plain_build_only
def test_debian_package(tmp_path):
    need("dpkg-shlibdeps")
    package = run(ROOT / "scripts" / "deb.sh", BUILD, ".").stdout.strip()
    run("dpkg-deb", "--extract", package, "root")
    prefix = tmp_path / "root" / "usr"
    depends = re.sub(r" \(.*?\)", "", run("dpkg-deb", "--field", package, "Depends").stdout)
    dynamic = run("readelf", "-d", prefix / "bin/truprof", *prefix.rglob("*.so")).stdout
    for library in re.findall(r"NEEDED.*\[(.*)\]", dynamic):
        owners = re.findall(r"^([^:]+):", run("dpkg-query", "-S", f"*/{library}").stdout, re.M)
        assert set(owners) & set(depends.strip().split(", ")), library
    for path in ("man/man1/truprof.1.gz", "zsh/vendor-completions/_truprof",
                 "doc/truprof/copyright", "bash-completion/completions/truprof",
                 "fish/vendor_completions.d/truprof.fish"):
        assert (prefix / "share" / path).stat().st_size > 0
    check_main_job(prefix)


@plain_build_only
def test_install_from_a_clone(tmp_path):
    need("git", "make")
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    run("git", "clone", "--quiet", "--depth=1", ROOT.as_uri(), "clone")
    # Without optimisation, the build takes a fraction of the time.
    run("make", "-C", "clone", "install", "PREFIX=/opt/my tools", f"DESTDIR={tmp_path}/stage",
        env={**os.environ, "CMAKE_BUILD_TYPE": "None"}, stdin=subprocess.DEVNULL)
    run("rm", "-rf", "clone")
    check_main_job(tmp_path / "stage" / "opt" / "my tools")
