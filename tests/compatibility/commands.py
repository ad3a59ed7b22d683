"""What scripts and monitors see: the baton command, the settings of batond, its log and its HTTP port."""

import json
import re
import urllib.error
import urllib.request
from pathlib import Path

from facts import output_of
from stage import Command, Pair, Stage, eventually, port_of

COMMAND_LINES = [line for line in Path(__file__).with_name("command_lines.txt").read_text().splitlines()
                 if line and not line.startswith("#")]

# For each setting of batond: a good value, a bad one, and the flags that it needs beside it.
GROUP = "--peer 127.0.0.1:2 --arbiter etcd://127.0.0.1:1/name"
SETTINGS = {
    "listen": ("127.0.0.1:1", "a:b", ""),
    "data": ("folder", None, ""),
    "key": ("broker.key", "missing.key", ""),
    "insecure": (True, "maybe", "--listen 0.0.0.0:1"),
    "peer": ("127.0.0.1:2", "a:b", "--arbiter none"),
    "arbiter": ("witness://127.0.0.1:1/name", "nobody", "--peer 127.0.0.1:2"),
    "replication": ("async", "both", GROUP),
    "etcd_ca": ("file", None, GROUP),
    "etcd_cert": ("file", None, GROUP + " --etcd-key file"),
    "etcd_key": ("file", None, GROUP + " --etcd-cert file"),
    "http": ("off", "a:b", ""),
    "http_password_file": ("file", "missing", ""),
    "http_hosts": ("a,b", None, ""),
    "log_level": ("warning", "loud", ""),
    "log_format": ("json", "xml", ""),
    "max_log_rate": (10, "many", ""),
    "max_session_timeout": ("2m", "long", ""),
    "max_ttl": ("1h", "long", ""),
    "max_sessions": (10, "many", ""),
    "max_sessions_per_connection": (10, "many", ""),
    "max_holds_and_waits": (3_000_000, "many", ""),
    "max_holds_and_waits_per_session": (10, "many", ""),
    "max_watches": (20_000, "many", ""),
    "max_watches_per_session": (10, "many", ""),
    "max_message_bytes": ("2MiB", "big", ""),
    "max_queued_bytes": ("16MiB", "big", ""),
}
ROUTES = ["/", "/healthz", "/readyz", "/metrics", "/api/vitals", "/api/locks", "/nothing"]


def shape_of(value, path=""):
    if isinstance(value, dict):
        return [fact for name, field in value.items() for fact in shape_of(field, f"{path}.{name}")]
    if isinstance(value, list):
        return [f"{path or '.'} is a list"] + [fact for item in value for fact in shape_of(item, f"{path}[]")]
    return [f"{path} is {'null' if value is None else type(value).__name__}"]


def outcome_of(stage, line, variables):
    result = stage.run("bash", "-o", "pipefail", "-c", line, variables=variables)
    facts = [f"exits {result.returncode}"]
    if result.stdout.startswith(("{", "[")):
        facts += shape_of(json.loads(result.stdout))
    else:
        facts.append(f"prints {result.stdout!r}")
    return [(line, fact) for fact in facts]


def path_to(stage, build):
    return {"PATH": f"{build.folder}/bin:{stage.environment['PATH']}"}


def command_lines(client, brokers, lines=COMMAND_LINES):
    with Stage() as stage:
        pair = Pair(stage, brokers)
        lone, keyed = stage.address(), stage.address()
        stage.serve(brokers, "keyed", keyed, *stage.make_keys(client))
        variables = path_to(stage, client) | {
            "BATON_BROKER": lone, "LONE_PID": str(stage.serve(brokers, "lone", lone).pid), "KEYED": keyed,
            "PAIR": ",".join(pair.members), "WITNESS": pair.addresses["witness"],
            "STRANDED": stage.serve_stranded(brokers), "NOBODY": stage.address()}
        Command(stage, brokers, pair.members).await_whole_pair()
        return [fact for line in lines for fact in outcome_of(stage, line, variables)]


def lines_for_setting(command, name):
    good, bad, beside = SETTINGS[name]
    check = f"{command} --check-config {beside}".strip() + " >/dev/null"
    flag, variable = "--" + name.replace("_", "-"), "BATON_" + name.upper()
    yield f"{check} {flag}" + ("" if good is True else f" {good}")
    yield f"echo '{name} = {json.dumps(good)}' >one.toml; {check} --config one.toml"
    yield f"{variable}={good} {check}"
    if bad:
        yield f"{variable}={bad} {check}"  # Shows that the variable is read at all.


def setting_lines(of_witness):
    lines = [line for name in SETTINGS for line in lines_for_setting("batond", name)]
    lines += [line for name in of_witness for line in lines_for_setting("batond witness", name)]
    return lines + [
        "batond --version | cut -d ' ' -f 1",
        "batond --help >/dev/null && batond witness -h >/dev/null",
        "BATON_CONFIG=missing.toml batond --check-config",
        "batond --check-config --config keys.toml >/dev/null",
        "sed s/user/reader/ keys.toml >one.toml; batond --check-config --config one.toml >/dev/null",
        "sed s/user/broker/ keys.toml >one.toml; batond --check-config --config one.toml >/dev/null",
        "BATON_DATA=/dev/null/folder batond --listen ipc://$PWD/socket",
    ]


def settings(build, lines):
    with Stage() as stage:
        stage.make_keys(build)
        (stage.folder / "file").write_text("a long enough password\n")
        variables = path_to(stage, build) | {"XDG_STATE_HOME": str(stage.folder)}
        return [fact for line in lines for fact in outcome_of(stage, line, variables)]


def get(address, route):
    request = f"http://127.0.0.1:{port_of(address) + 3}{route}"
    try:
        reply = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request)
    except urllib.error.HTTPError as error:
        reply = error
    with reply:
        return reply.status, reply.headers.get_content_type(), reply.read().decode()


def monitoring(build):
    with Stage() as stage:
        pair = Pair(stage, build, ["--log-format", "json"])
        names = pair.names_by_role(Command(stage, build, pair.members))
        primary, standby = (pair.addresses[name] for name in names)
        eventually("readiness", lambda: get(primary, "/readyz")[0] == get(standby, "/readyz")[0] == 200)
        facts = [("routes", "{} answers {} with {}".format(route, *get(primary, route))) for route in ROUTES]
        for role, address in (("primary", primary), ("standby", standby)):
            for route in ("/healthz", "/readyz"):
                facts.append(("routes", f"{route} of a {role} says {get(address, route)[2]!r}"))
        for line in get(primary, "/metrics")[2].splitlines():
            if line.startswith("# TYPE"):
                facts.append(("metrics", "{2} is a {3}".format(*line.split())))
            elif not line.startswith("#"):
                facts.append(("metrics", re.sub(r'(peer|version)="[^"]*"', r"\1", line.rpartition(" ")[0])))
        first_line = (stage.folder / "a.log").read_text().splitlines()[0]
        return facts + [("a line of the JSON log", fact) for fact in shape_of(json.loads(first_line))]


def options_in_help(*command):
    return set(re.findall(r"(?:^  |^  -.,)(--?[a-zA-Z][a-z-]*)", text := output_of(*command, "--help"), re.M)
               + re.findall(r"^  -.,(--[a-z-]+)", text, re.M) + re.findall(r"Env:(\w+)", text))


def require_complete(build):
    """Fails unless the lines above use all that the build's help lists. Returns a witness's settings."""
    baton, batond = build.program("baton"), build.program("batond")
    subcommands = re.findall(r"^  ([a-z]+)  +[A-Z]", output_of(baton, "--help"), re.M)
    for words in [[]] + [[name] for name in subcommands]:
        lines = [line for line in COMMAND_LINES if set(words) <= set(line.lower().split())]
        used = set(re.findall(r"[\w-]+", " ".join(lines)))
        unused = (options_in_help(baton, *words) | set(words)) - used - ({"-h", "--help"} if words else set())
        assert not unused, f"no command line uses {unused} of baton {words}"
    witness_flags = options_in_help(batond, "witness")
    of_witness = [name for name in SETTINGS if "--" + name.replace("_", "-") in witness_flags]
    unused = options_in_help(batond) - set(re.findall(r"[\w-]+", " ".join(setting_lines(of_witness))))
    assert not unused, f"no line uses {unused} of batond"
    return of_witness
