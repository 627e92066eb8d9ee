"""Installs plugin packages into a folder of their own, and runs Python with them."""

import os
import subprocess
import sys


def python(*arguments, site=None, cwd=None):
    path = {"PYTHONPATH": str(site)} if site else {}
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | path | {"PYTHONUTF8": "1"},
        cwd=cwd,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(site, *packages):
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir"]
    python("-m", "pip", "install", *offline, "--target", site, *packages)
