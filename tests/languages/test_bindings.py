"""Each language's own tests, and the examples on its page."""

import os
import re

from conftest import HERE, SCRATCH, compiled, node_project
from services import CHECKOUT, run


def blocks_in(page, language):
    blocks = re.findall(rf"```{language}\n(.*?)```", (CHECKOUT / "docs" / page).read_text(), re.DOTALL)
    assert blocks
    return blocks


def test_c():
    run(compiled("cc", "c99", HERE / "c_test.c"))


def test_the_c_page(brokers):
    example = CHECKOUT / "client/examples/take_turns.c"
    for line in "".join(blocks_in("c.md", "c")).splitlines():
        assert line.strip() in example.read_text()
    assert "writing with token" in run(compiled("cc", "c99", example), env=os.environ | brokers.env)


def test_node():
    assert not (node_project() / "node_modules/baton-client").is_symlink()
    run("node", "--test", "node.test.js", cwd=node_project())


def test_the_node_page(brokers):
    (SCRATCH / "node/page.ts").write_text("\n".join(blocks_in("node.md", "ts")))
    run("tsc", "--project", SCRATCH / "node")
    output = run("node", "page.js", cwd=SCRATCH / "node", env=os.environ | brokers.env)
    assert "writing with token" in output and "the leader is 10.0.0.1:80" in output and "# pass 1" in output


def test_go_with_the_race_detector():
    run("go", "test", "-race", "-vet=off", "-count=1", ".", cwd=SCRATCH / "go")


def test_a_hundred_thousand_goroutines():
    print(
        run("go", "test", "-v", "-vet=off", "-run", "NoThreads", ".", "-crowd", "100000", cwd=SCRATCH / "go")
    )


def test_the_go_page(brokers):
    program, test = blocks_in("go.md", "go")
    folder = SCRATCH / "go/page"
    folder.mkdir()
    (folder / "main.go").write_text(program)
    (folder / "main_test.go").write_text(test)
    assert run("gofmt", "-l", folder) == ""
    assert "writing with token" in run("go", "run", "-race", ".", cwd=folder, env=os.environ | brokers.env)
    run("go", "test", "-race", "-vet=off", ".", cwd=folder)


def test_the_gateway_page(brokers, start_gateway):
    gateway = start_gateway(brokers)
    [script] = [block for block in blocks_in("gateway.md", "sh") if "curl" in block]
    assert "deploying with token" in run(
        "bash", "-euo", "pipefail", "-c", script.replace("127.0.0.1:7415", gateway.address)
    )
    assert not brokers.lock("deploy")["holders"]
