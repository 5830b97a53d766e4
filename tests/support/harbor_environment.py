"""Runs Harbor's trials in bubblewrap. It ignores the Dockerfile, and lends the tests' Python."""

import asyncio
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities

FOLDERS = ("logs", "output", "solution", "tests", "tmp", "workspace")


class Bubblewrap(BaseEnvironment):
    @staticmethod
    def type():
        return "bubblewrap"

    @property
    def capabilities(self):
        return EnvironmentCapabilities(disable_internet=True)

    def _validate_definition(self):
        assert (self.environment_dir / "Dockerfile").exists()

    async def start(self, force_build):
        self.root = Path(tempfile.mkdtemp())
        for name in (*FOLDERS, "logs/agent", "logs/verifier", "logs/artifacts"):
            (self.root / name).mkdir()

    async def stop(self, delete):
        shutil.rmtree(self.root)

    def outside(self, path):
        return self.root / str(path).lstrip("/")

    async def exec(self, command, cwd=None, env=None, timeout_sec=None, user=None):
        prefixes = os.environ["LENT_PYTHON"].split(":")
        line = ["bwrap", "--unshare-all", "--die-with-parent", "--dev", "/dev", "--proc", "/proc"]
        line += [word for name in FOLDERS for word in ("--bind", self.root / name, f"/{name}")]
        for path in ("/usr", "/bin", "/lib", "/lib64", *prefixes):
            line += ["--ro-bind-try", path, path]
        line += ["--chdir", cwd or "/workspace", "bash", "-c", command]
        variables = {"PATH": f"{prefixes[0]}/bin:/usr/bin:/bin", **(env or {})}
        line[0] = shutil.which("bwrap")
        done = await asyncio.to_thread(
            subprocess.run, line, env=variables, capture_output=True, text=True
        )
        return ExecResult(stdout=done.stdout, stderr=done.stderr, return_code=done.returncode)

    async def upload_file(self, source_path, target_path):
        shutil.copy(source_path, self.outside(target_path))

    async def upload_dir(self, source_dir, target_dir):
        shutil.copytree(source_dir, self.outside(target_dir), dirs_exist_ok=True)

    async def download_file(self, source_path, target_path):
        shutil.copy(self.outside(source_path), target_path)

    async def download_dir(self, source_dir, target_dir):
        shutil.copytree(self.outside(source_dir), target_dir, dirs_exist_ok=True)
