"""scripts/test-languages runs these in a folder with a Go module and a Node project, and all installed."""

import shlex
import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

from agents import OverHttp, Program
from services import Brokers, Gateway, run

HERE = Path(__file__).parent
SCRATCH = Path.cwd()
LANGUAGES = ["c++", "python", "node", "go", "http"]


def compiled(compiler, standard, source):
    program = SCRATCH / f"{source.stem}-{compiler}"
    flags = shlex.split(run("pkg-config", "--cflags", "--libs", "baton"))
    run(
        compiler,
        f"-std={standard}",
        "-Wall",
        "-Wextra",
        "-Wpedantic",
        "-Werror",
        source,
        "-o",
        program,
        *flags,
    )
    return program


@cache
def node_project():
    run("tsc", "--project", SCRATCH / "node")
    return SCRATCH / "node"


@cache
def command_for(language):
    if language == "c++":
        return [compiled("c++", "c++20", HERE / "agent.cpp")]
    if language == "go":
        run("go", "build", "-race", "-o", SCRATCH / "agent-go", "./agent", cwd=SCRATCH / "go")
        return [SCRATCH / "agent-go"]
    return (
        ["node", node_project() / "agent.js"] if language == "node" else [sys.executable, HERE / "agent.py"]
    )


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack.callback


@pytest.fixture
def brokers(tmp_path, cleanup):
    lone = Brokers(tmp_path)
    cleanup(lone.stop)
    return lone


@pytest.fixture(scope="session")
def shared_pair(tmp_path_factory):
    pair = Brokers(tmp_path_factory.mktemp("pair"), pair=True)
    yield pair
    pair.stop()


@pytest.fixture
def start_gateway(tmp_path, cleanup):
    def start(*arguments, **options):
        gateway = Gateway(tmp_path, *arguments, **options)
        cleanup(gateway.stop)
        return gateway

    return start


@pytest.fixture
def start_agent(start_gateway, cleanup):
    def start(language, brokers):
        if language == "http":
            agent = OverHttp([start_gateway(brokers), start_gateway(brokers)])
        else:
            agent = Program(command_for(language), brokers.env)
        cleanup(agent.close)
        return agent

    return start
