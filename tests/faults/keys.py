"""The keys and the certificate of a run, which all its deployments share."""
import secrets

from hosts import PROGRAMS, SCRATCH, call

KEYS = SCRATCH / "keys"
ROLES = {"worker": "user", "relay": "user", "gateway": "user", "operator": "admin"}
SERVER_CONFIG = KEYS / "batond.toml"
GATEWAY_CONFIG = KEYS / "gateway.toml"
CERTIFICATE = KEYS / "certificate.pem"
TOKEN = KEYS / "token"


def make_keys() -> None:
    KEYS.mkdir()
    for name in ("broker", *ROLES):
        call(PROGRAMS / "baton", "keygen", KEYS / name)
    SERVER_CONFIG.write_text('key = "broker.key"\n' + "".join(
        f'[[keys]]\nname = "{name}"\npublic_key = "{name}.pub"\nrole = "{role}"\n'
        for name, role in ROLES.items()))

    call("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
         "-subj", "/CN=gateway", "-keyout", KEYS / "tls.pem", "-out", CERTIFICATE)
    TOKEN.touch(0o600)
    TOKEN.write_text(secrets.token_hex(32))
    GATEWAY_CONFIG.write_text(f'tls_cert = "{CERTIFICATE}"\ntls_key = "tls.pem"\n'
                              f'[[tokens]]\nname = "worker"\ntoken_file = "{TOKEN}"\nrole = "user"\n')


def key_settings(name: str) -> list[str]:
    """With two dashes before each, they are flags of `baton`."""
    return [f"key={KEYS}/{name}.key", f"broker-key={KEYS}/broker.pub"]
