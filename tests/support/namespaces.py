import shutil
import subprocess


def without_network():
    """A command prefix for an empty network namespace, which also stops native code. None where that is not allowed."""
    prefix = ["unshare", "--net", "--map-root-user"]
    return prefix if shutil.which("unshare") and subprocess.run([*prefix, "true"]).returncode == 0 else []
