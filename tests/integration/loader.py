"""Reads map files through `pathyard load --dry-run`."""

import json


class Loader:
    """Writes a file, and gives its request or its refusal."""

    def __init__(self, run, folder):
        self.run, self.folder = run, folder

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    def request(self, content, *flags, name="map"):
        return json.loads(
            self.run("load", "w", self.write(name, content), "--dry-run", "--json", *flags)
        )

    def terrain(self, content, *flags, name="map"):
        return self.request(content, *flags, name=name)["terrain"]

    def refusal(self, content, *flags, name="map"):
        return self.run("load", "w", self.write(name, content), "--dry-run", *flags, status=1)
