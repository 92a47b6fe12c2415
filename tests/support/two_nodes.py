"""Run in an empty network namespace: ingests FOLDER on a two-node Ray cluster, one node of which dies on the way.

two_nodes.py FOLDER LIBRARY REPORT
"""

import fcntl
import json
import socket
import struct
import subprocess
import sys
import time
from pathlib import Path

import ray
from ray.cluster_utils import Cluster

SET_INTERFACE_FLAGS, UP_LOOPBACK_RUNNING = 0x8914, 0x49


def wait_until_busy(node):
    """Until a task holds the node's only processor."""
    for _ in range(1200):
        if "CPU" not in ray._private.state.available_resources_per_node()[node.node_id]:
            return
        time.sleep(0.05)
    raise TimeoutError("no task reached the second node")


def main(folder, library, report):
    fcntl.ioctl(socket.socket(), SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP_LOOPBACK_RUNNING))
    sizes = {"num_cpus": 1, "num_gpus": 0, "object_store_memory": 100_000_000}
    quick = {"health_check_period_ms": 500, "health_check_initial_delay_ms": 0, "health_check_failure_threshold": 4}
    cluster = Cluster(True, head_node_args=sizes | {"include_dashboard": False, "_system_config": quick})
    try:
        doomed = cluster.add_node(**sizes)
        ray.init(cluster.address, log_to_driver=False)
        command = [sys.executable, "-P", "-c", "from quoth.app.cli.main import main; main()", "ingest", folder]
        command += ["--library", library, "--json", "--ray"]
        nobody = subprocess.run([*command, "127.0.0.1:1"], capture_output=True, text=True)
        ingest = subprocess.Popen([*command, cluster.address], stdout=subprocess.PIPE, text=True)
        wait_until_busy(doomed)
        cluster.remove_node(doomed, allow_graceful=False)
        output = ingest.communicate(timeout=200)[0]
        Path(report).write_text(json.dumps({"nobody": [nobody.returncode, nobody.stderr], "output": output}))
    finally:
        ray.shutdown()
        cluster.shutdown()


if __name__ == "__main__":
    main(*sys.argv[1:])
