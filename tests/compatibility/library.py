"""The C++ library: its symbols, its layouts, and a program that calls all of it."""

import re

from facts import output_of
from stage import Command, Pair, Stage


def symbols_in(file, which):
    """Whether a version is the default, with @@, does not matter to a program that is already linked."""
    lines = output_of("nm", "--dynamic", which, "--format=just-symbols", file).replace("@@", "@")
    return [symbol for symbol in lines.split() if "@BATON_" in symbol]


def symbols(library):
    return [("exported", symbol) for symbol in symbols_in(library, "--defined-only")]


def layouts(describer):
    text = output_of(describer).replace("release_0_1::", "")
    text = re.sub(r"std::__cxx11::basic_string<char, [^,]*, std::allocator<char> >", "string", text)
    text = re.sub(r", std::(allocator|default_delete)<[^<>]*> ?| (?=>)|std::|baton::", "", text)
    return sorted(tuple(line.split("\t")) for line in text.splitlines())


def call_every_function(program, library, brokers):
    """Takes three builds: the one that compiled the program, and those of its library and its brokers."""
    with Stage() as stage:
        pair = Pair(stage, brokers)
        stranded = stage.serve_stranded(brokers)
        members = [pair.addresses[name] for name in pair.names_by_role(Command(stage, brokers, pair.members))]
        result = stage.run(program.program("compatibility_every_function"), *members, stranded, variables={
            "LD_LIBRARY_PATH": str(library.folder), "PATH": str(brokers.folder / "bin")})
        assert result.returncode == 0, f"exit code {result.returncode}: {result.stderr}"
