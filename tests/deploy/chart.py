"""The chart as real Helm renders it, and the values that the tests install it with."""

import base64
import json
from functools import cache

import yaml

from tests.deploy.tools import ROOT, output_of, tool

CHART = ROOT / "charts/sniffarr"

# What the cluster holds before an install.
SECRETS = {
    "keys": {
        "SNIFFARR_API_TOKEN": "api-secret",
        "SNIFFARR_TORZNAB_TOKEN": "torznab-secret\n",
        "SNIFFARR_SONARR_URL": "http://127.0.0.1:8989",
        "SNIFFARR_SONARR_API_KEY": "key",
    },
    "database": {"uri": "postgresql://sniffarr@db/sniffarr"},
}
PROXY = {"name": "proxy", "image": "proxy", "ports": [{"name": "proxy", "containerPort": 4180}]}
BACKUPS = {"name": "backups", "emptyDir": {}}
LITESTREAM = {
    "enabled": True,
    "existingConfigMap": "litestream",
    "volumeMounts": [{"name": "backups", "mountPath": "/backups"}],
}

MODES = {
    "default": {},
    "split": {
        "env": {"SNIFFARR_LOG_LEVEL": "INFO"},
        "tokens": {"admin": "admin-secret", "webhook": "webhook-secret"},
        "api": {"existingSecret": "keys", "env": {"SNIFFARR_QUEUE_MAX_SIZE": 2_000_000}},
        "ui": {"addr": "127.0.0.1:8082", "extraContainers": [PROXY], "service": {"targetPort": "proxy"}},
        "sniff": {
            "hostNetwork": False,
            "upnp": True,
            "flags": {"gentle": True},
            "service": {"enabled": True},
        },
        "fetch": {
            "flags": {"fetchers": 50, "stun": ""},
            "service": {"enabled": True, "nodePort": 30100},
            "probe": {"enabled": True, "persistence": {"type": "claim"}},
        },
        "snatch": {"enabled": True},
    },
    "single": {
        "single": {"enabled": True},
        "api": {"litestream": LITESTREAM, "extraVolumes": [BACKUPS]},
        "sniff": {"flags": {"port": 6881}},
        "fetch": {"probe": {"enabled": True}},
        "snatch": {"enabled": True},
    },
    "replicas": {
        "tokens": {"api": "api-secret", "admin": "admin-secret"},
        "api": {"replicas": 2, "postgresql": {"enabled": True, "existingSecret": "database"}},
        "sniff": {"enabled": False},
        "fetch": {"replicas": 3},
    },
    "clients": {
        "api": {"enabled": False, "existingSecret": "keys"},
        "ui": {"enabled": False},
        "sniff": {"url": "https://index.example/", "fetch": True},
    },
}


def helm_template(*settings):
    """The command, which reads more values from its input."""
    return [tool("helm"), "template", "index", CHART, "--values=-", *(f"--set={each}" for each in settings)]


@cache
def _rendered(values, settings):
    return Manifests(output_of(*helm_template(*settings), input=values))


def render(*settings, mode="default", **values):
    return _rendered(json.dumps(MODES[mode] | values), settings)


class Manifests:
    def __init__(self, text):
        self.objects = [each for each in yaml.safe_load_all(text) if each]

    def of(self, kind):
        return {each["metadata"]["name"]: each for each in self.objects if each["kind"] == kind}

    def spec(self, kind, name):
        return self.of(kind)[name]["spec"]

    def pod(self, name):
        return self.spec("Deployment", name)["template"]["spec"]

    def container(self, name):
        return self.pod(name)["containers"][0]

    def selected(self, selector):
        return [
            name
            for name, deployment in self.of("Deployment").items()
            if selector.items() <= deployment["spec"]["template"]["metadata"]["labels"].items()
        ]

    def variables(self, name):
        """The container's environment, as a kubelet would put it together."""
        secrets = SECRETS | {
            name: {key: base64.b64decode(value).decode() for key, value in secret["data"].items()}
            for name, secret in self.of("Secret").items()
        }
        container, variables = self.container(name), {}
        for source in container.get("envFrom", []):
            variables |= secrets[source["secretRef"]["name"]]
        for variable in container["env"]:
            if "value" in variable:
                variables[variable["name"]] = variable["value"]
                continue
            key = variable["valueFrom"]["secretKeyRef"]
            if key["key"] in secrets[key["name"]] or not key.get("optional"):
                variables[variable["name"]] = secrets[key["name"]][key["key"]]
        return variables
