#!/usr/bin/python3
"""A stand-in for an Android device: `adb`, the tools in its shell, and an app. The name it is run by picks the part.

The shell, /proc and the signal are real. $DEVICE is a directory that holds the device's state: `kind` (root, offline,
debuggable or locked), the app's `pid`, its `trace`, and a `log` of the tools that were run.
"""

import ctypes
import datetime
import os
import signal
import sys
import threading
import time
from pathlib import Path

TOOLS = ["adb", "app", "pidof", "getprop", "id", "run-as", "debuggerd", "dumpsys"]
PACKAGE = "com.acme.shop"
SAVER_KEYS = ["bytes_written", "number_of_writes", "number_of_code_cache_queries", "number_of_skipped_writes"]
SAVER_KEYS += ["number_of_failed_writes", "ms_of_sleep", "ms_of_work", "number_of_hot_spikes", "number_of_wake_ups"]


def dump(pid, when, wakeups, writes=2, name=PACKAGE):
    values = [4096, writes, writes + 1, 1, 0, 45000, 12, 3, wakeups]
    saver = "".join(f"ProfileSaver total_{key}={value}\n" for key, value in zip(SAVER_KEYS, values, strict=True))
    return (
        f"\n----- pid {pid} at {when} -----\nCmd line: {name}\nBuild type: optimized\n"
        "Current JIT code cache size (used / resident): 67KB / 72KB\nTotal number of JIT baseline compilations: 64\n"
        f"{saver if wakeups is not None else ''}Number of JIT inline cache deoptimizations: 9\n"
        f"DALVIK THREADS (1):\n----- end {pid} -----\n"
    )


def fresh_dump(device, pid):
    count = len((device / "log").read_text().splitlines())
    return dump(pid, datetime.datetime.now().strftime("%Y-%m-%d %H:%M:%S.%f000+0000"), 100 + count)


def app(device):
    def thread(name):
        ctypes.CDLL(None).prctl(15, name.encode())
        while True:
            time.sleep(0.02 if name == "Profile Saver" else 600)

    for name in ["Profile Saver", "Jit thread pool", "Signal Catcher"]:
        threading.Thread(target=thread, args=[name], daemon=True).start()
    signal.signal(signal.SIGQUIT, lambda *_: (device / "trace").write_text(fresh_dump(device, os.getpid())))
    (device / "pid").write_text(str(os.getpid()))
    (device / "trace").write_text(dump(os.getpid() + 1, "2030-01-01 00:00:00", 7, name="com.other"))
    print("READY", flush=True)
    sys.stdin.read()


def main(tool, arguments):
    device = Path(os.environ["DEVICE"])
    kind = (device / "kind").read_text()
    with (device / "log").open("a") as log:
        print(tool, *arguments, file=log)
    if tool == "app":
        app(device)
    elif tool == "adb" and (kind == "offline" or arguments[:2] == ["-s", "other"]):
        sys.exit("adb: device offline")
    elif tool == "adb":
        os.execvp("sh", ["sh"])
    elif tool == "pidof" and arguments == [PACKAGE]:
        print((device / "pid").read_text())
    elif tool == "getprop":
        print({"ro.build.version.sdk": 34, "ro.build.version.release": 14}[arguments[0]])
    elif tool == "id":
        print(0 if kind == "root" else 2000)
    elif tool == "run-as" and kind != "debuggable":
        sys.exit("run-as: package not debuggable")
    elif tool == "run-as":
        os.execvp("sh", ["sh", "-c", " ".join(arguments[1:])])
    elif tool == "debuggerd":
        print(fresh_dump(device, arguments[1]))
    elif tool == "dumpsys":
        print("File: trace_00\n" + (device / "trace").read_text())


if __name__ == "__main__":
    main(Path(sys.argv[0]).name, sys.argv[1:])
