"""Runs clang-tidy on the given sources, except those that have passed before with the very same inputs.

Sources that are compiled together are checked together, joined into one file so that every check applies. Their inputs
are their compile commands, every file that they include, the checks and clang-tidy's version. Paths in the checkout are
taken relative to it, so a fresh clone finds the results of another.
"""

import functools
import hashlib
import itertools
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import threading
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

# Earlier releases run the checks over the system's headers too, and take several times as long.
TIDY = "clang-tidy-22"
CLANG = "clang++-22"
ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
PASSED = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "vernier/tidy"
PRECOMPILED = "cmake_pch.hxx"
FOR_MACOS = ROOT / "engine/core/platform/macos.cpp"


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, cwd=BUILD, stdout=subprocess.PIPE, text=True, check=True).stdout


@dataclass
class Command:
    flags: list[str]
    output: str
    header: Path | None  # The one that GCC had precompiled.

    @staticmethod
    def parse(line: str) -> "Command":
        _compiler, *flags, _o, output, _c, _source = shlex.split(line)
        header = next((flag for flag in flags if flag.endswith(PRECOMPILED)), None)
        if header:
            del flags[flags.index(header) - 1 : flags.index(header) + 1]
        # These bear only on the code that is made, but Clang takes no precompiled header that differs in them.
        flags = [flag for flag in flags if not flag.startswith(("-O", "-fPI"))]
        flags += ["-fPIC", "-Wno-unused-command-line-argument"]  # Some of the build's flags are for GCC alone.
        return Command(flags, output, Path(header) if header else None)


def command_for_macos() -> Command:
    """No build here compiles for it. zig carries its headers, and tells where they are and how they are set up."""
    zig = [sys.executable, "-m", "ziglang", "c++", "-target", "aarch64-macos.14.0", "-###", "-c", str(FOR_MACOS)]
    words = shlex.split(subprocess.run(zig, cwd=BUILD, capture_output=True, text=True, check=True).stderr)
    flags = [word for pair in itertools.pairwise(words) if pair[0] in ("-isystem", "-D") for word in pair]
    flags += ["--target=arm64-apple-macos14", "-nostdinc", "-std=c++20", f"-I{ROOT}", "-idirafter", "/usr/include"]
    return Command(flags, "", None)


def sources_of(unit: Path) -> list[Path]:
    """Those that a unity build has gathered, or else the file itself."""
    if unit.parent.name != "Unity":
        return [unit]
    return [Path(name) for name in re.findall(r'^#include "(.*)"', unit.read_text(), re.MULTILINE)]


def compile_commands() -> dict[Path, list[Command]]:
    """A kernel has one for each instruction set."""
    commands = defaultdict(list)
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        commands[Path(entry["file"]).resolve()].append(Command.parse(entry["command"]))
    return commands


@functools.cache
def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes().replace(bytes(ROOT), b"")).hexdigest()


@functools.cache
def includes_of(output: str) -> str:
    """Their digest. Ninja recorded them when it compiled the source."""
    names = [line.strip() for line in output_of("ninja", "-t", "deps", output).splitlines()[1:] if line.strip()]
    if not names:
        sys.exit("the build is not up to date; run `installer/setup test` first")
    return hashlib.sha256(
        "".join(digest(BUILD / name) for name in names if not name.endswith(".gch")).encode()
    ).hexdigest()


def report(findings: str) -> bool:
    """Says whether there are none."""
    if findings:
        print(findings, flush=True)
    return not findings


class Linter:
    def __init__(self, scratch: Path) -> None:
        self.commands = compile_commands()
        self.version = output_of(TIDY, "--version").splitlines()[0]
        self.scratch = scratch
        self.lock = threading.Lock()

    def command_for(self, header: Path) -> Command:
        return self.commands[Path(f"{header}.cxx").resolve()][0]

    def precompile(self, header: Path) -> Path:
        """Clang cannot read what GCC made of it."""
        result = self.scratch / f"{header.parent.name}.pch"
        with self.lock:
            if not result.exists():
                flags = [*self.command_for(header).flags, "-Wno-pragma-system-header-outside-header"]
                output_of(CLANG, *flags, "-fpch-instantiate-templates", "-x", "c++-header", header, "-o", result)
        return result

    def record_of(self, unit: Path, command: Command) -> Path:
        """The file that exists once the unit has passed."""
        configs = [folder / ".clang-tidy" for folder in unit.parents if folder.is_relative_to(ROOT)]
        inputs = [self.version, *(digest(config) for config in configs if config.exists())]
        inputs += [shlex.join(command.flags).replace(str(ROOT), ""), includes_of(command.output)]
        if command.header:
            inputs.append(includes_of(self.command_for(command.header).output))
        return PASSED / hashlib.sha256(json.dumps(inputs).encode()).hexdigest()

    def findings(self, source: Path, command: Command) -> str:
        header = ["-include-pch", str(self.precompile(command.header))] if command.header else []
        arguments = [TIDY, "--quiet", str(source), "--", *header, *command.flags]
        result = subprocess.run(arguments, cwd=BUILD, capture_output=True, text=True, check=False)
        return "" if result.returncode == 0 else result.stdout or result.stderr or f"{source}: {TIDY} failed"

    def findings_together(self, unit: Path, command: Command) -> str:
        """They name the places in the sources, and not in the file that joins them."""
        places = [
            (source, number, line)
            for source in sources_of(unit)
            for number, line in enumerate(source.read_text().split("\n"), 1)
        ]
        joined = unit.with_suffix(".joined.cpp")
        joined.write_text("\n".join(line for _, _, line in places))
        return re.sub(
            rf"{re.escape(str(joined))}:(\d+)",
            lambda found: "{}:{}".format(*places[int(found[1]) - 1]),
            self.findings(joined, command),
        )

    def passes(self, unit: Path, command: Command) -> bool:
        record = self.record_of(unit, command)
        if record.exists():
            return True
        if not report((self.findings if sources_of(unit) == [unit] else self.findings_together)(unit, command)):
            return False
        record.touch()
        return True

    def check(self, unit: Path) -> bool:
        if unit == FOR_MACOS:
            return report(self.findings(unit, command_for_macos()))
        if unit not in self.commands:
            print(f"{unit}: no target builds this file")
            return False
        return all(self.passes(unit, command) for command in self.commands[unit])


def main() -> None:
    PASSED.mkdir(parents=True, exist_ok=True)
    # Any query may rewrite a log that has grown stale, and two that do so at once can lose it.
    output_of("ninja", "-t", "recompact")
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(os.cpu_count()) as pool:
        linter = Linter(Path(scratch))
        unit_of = {source: unit for unit in linter.commands for source in sources_of(unit)}
        sources = [Path(name).resolve() for name in sys.argv[1:]]
        clean = list(pool.map(linter.check, sorted({unit_of.get(source, source) for source in sources})))
    print(f"clang-tidy: {sum(clean)} of {len(clean)} units are clean, with {len(sources)} sources")
    sys.exit(0 if all(clean) else 1)


if __name__ == "__main__":
    main()
