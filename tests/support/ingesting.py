"""A program that forks an ingest for each library named on its input, so that torch is imported only once."""

import os
import resource
import signal
import sys

import torch

from quoth import Library, QuothError
from quoth.index import store

if __name__ == "__main__":
    torch.set_num_threads(1)
    store._EMBEDDED_AT_ONCE = 4
    docs, warm = sys.argv[1:]
    Library(warm).store.embedder.question("warm up")
    for line in sys.stdin:
        folder, most_bytes = line.rstrip("\n").split("\t")
        if (child := os.fork()) == 0:
            os.setsid()
            if int(most_bytes):  # As on a full disk, writing fails.
                signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
                resource.setrlimit(resource.RLIMIT_FSIZE, (int(most_bytes),) * 2)
            print(os.getpid(), flush=True)
            try:
                Library(folder).ingest(docs, progress=lambda step: print("step", flush=True))
            except QuothError as error:
                print("error", error, flush=True)
            os._exit(0)
        print("ended", os.waitpid(child, 0)[1], flush=True)
