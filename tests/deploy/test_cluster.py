"""The chart against a real kube-apiserver. It has no nodes, so nothing is scheduled."""

import json
from contextlib import ExitStack

from tests.deploy.chart import CHART, MODES
from tests.deploy.tools import attempt, output_of, tool
from tests.support import eventually, require

SERVER = "https://127.0.0.1:6443"
TOKEN = "cluster-admin"


async def start_cluster(stack, network, folder):
    key, tokens = folder / "key.pem", folder / "tokens.csv"
    output_of(require("openssl"), "ecparam", "-genkey", "-name", "prime256v1", "-noout", "-out", key)
    tokens.write_text(f"{TOKEN},admin,1,system:masters\n")
    etcd = [tool("etcd"), f"--data-dir={folder}/etcd"]
    apiserver = [
        tool("kube-apiserver"),
        "--etcd-servers=http://127.0.0.1:2379",
        "--watch-cache=false",  # it never fills from conda-forge's old etcd
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.0.0.0/24",
        f"--cert-dir={folder}",
        f"--token-auth-file={tokens}",
        f"--service-account-issuer={SERVER}",
        f"--service-account-key-file={key}",
        f"--service-account-signing-key-file={key}",
    ]
    stack.enter_context(network.running(folder / "etcd.log", *etcd))
    await eventually(lambda: network.get("http://127.0.0.1:2379/health"), every=0.3)
    stack.enter_context(network.running(folder / "apiserver.log", *apiserver))
    await eventually(lambda: ask(network, "/readyz"), within=120, every=0.5)
    # It can give a Service an address only a moment later.
    await eventually(lambda: ask(network, "/api/v1/namespaces/default/services/kubernetes"), every=0.3)


def ask(network, path, *options):
    return network.get(SERVER + path, "--insecure", "--oauth2-bearer", TOKEN, *options)


async def test_kubernetes_takes_every_mode_as_an_upgrade_of_the_one_before(network, tmp_path):
    helm = [
        *network.enter,
        tool("helm"),
        f"--kube-apiserver={SERVER}",
        f"--kube-token={TOKEN}",
        "--kube-insecure-skip-tls-verify",
        "--kubeconfig=/dev/null",
        "--namespace=media",
    ]

    def install(values):
        command = [*helm, "upgrade", "--install", "index", CHART, "--values=-"]
        return attempt(*command, input=json.dumps(values), env={"HOME": str(tmp_path)})

    def names(path):
        return {item["metadata"]["name"] for item in json.loads(ask(network, path))["items"]}

    with ExitStack() as stack:
        await start_cluster(stack, network, tmp_path)
        namespace = {"name": "media", "labels": {"pod-security.kubernetes.io/warn": "restricted"}}
        assert ask(network, "/api/v1/namespaces", "--json", json.dumps({"metadata": namespace}))

        for mode, values in MODES.items():
            done = install(values)
            assert done.returncode == 0, f"{mode}: {done.stderr}"
            # The strictest standard objects only to the host's network and to the user's own proxy.
            warnings = [line for line in done.stderr.splitlines() if "Warning:" in line]
            assert all("hostNetwork=true" in warning or "proxy" in warning for warning in warnings), warnings
            assert bool(warnings) == (mode != "replicas")

        assert names("/apis/apps/v1/namespaces/media/deployments") == {"index-sniff", "index-fetch"}
        misspelt = install({"api": {"resources": {"limit": {"cpu": 1}}}})
        assert misspelt.returncode and "limit" in misspelt.stderr

        output_of(*helm, "uninstall", "index", env={"HOME": str(tmp_path)})
        assert "index-api-data" in names("/api/v1/namespaces/media/persistentvolumeclaims")
