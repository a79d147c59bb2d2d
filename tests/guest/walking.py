"""Calls dlopen inside dl_iterate_phdr, as threadpoolctl 3.6 does, while another thread
loads a library, as ours does when a device starts."""

import ctypes
import os
import sys
import threading
import time
from types import SimpleNamespace

libraries = {}
sys.modules["threadpoolctl"] = SimpleNamespace(
    ThreadpoolController=SimpleNamespace(_system_libraries=libraries)
)
paths = []
loading = threading.Thread(target=ctypes.CDLL(None).dlopen, args=(b"libanl.so.1", os.RTLD_NOW))


def walk(step):
    libc = libraries.setdefault("libc", ctypes.CDLL("libc.so.6"))
    callback = ctypes.CFUNCTYPE(ctypes.c_int, *3 * [ctypes.c_void_p])(step)
    return libc.dl_iterate_phdr(callback, None)


def open_libc(loaded, size, data):
    if not paths:
        loading.start()
        time.sleep(0.5)
    paths.append(ctypes.cast(loaded, ctypes.POINTER(ctypes.c_char_p))[1])
    return 7 if b"libc.so" in paths[-1] and ctypes.CDLL(paths[-1].decode(), os.RTLD_NOLOAD) else 0


walk(lambda *_: 0)
if sys.argv[1] == "install":
    import blasmux

    blasmux.install()
assert walk(open_libc) == 7 and paths[0] == b"" and b"libc.so" in paths[-1]
loading.join()
