"""A simulated disk, on which a power cut leaves only the bytes and the names that were synced."""

import contextlib
import os
import pathlib


class SimulatedDisk:
    """Processes that run with `environment` have their syncs recorded; see simulated_disk.c."""

    def __init__(self, program, folder):
        self.root = folder / "disk"
        self.records = folder / "records"
        self.root.mkdir()
        self.records.mkdir()
        (self.records / "journal").touch()
        library = pathlib.Path(program).parent / "tests/integration/libsimulated_disk.so"
        assert library.exists(), "build the target simulated_disk"
        self.environment = {
            "LD_PRELOAD": str(library),
            "SIMULATED_DISK": str(self.records),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
        }

    @contextlib.contextmanager
    def condition(self, name):
        """Within this, syncs are "stalled" or "broken"."""
        (self.records / name).touch()
        try:
            yield
        finally:
            (self.records / name).unlink()

    def now(self):
        """A moment for `after_power_cut`."""
        return (self.records / "journal").stat().st_size

    def after_power_cut(self, moment, target):
        """Writes what `root` would hold had the power failed then. Files must only have grown."""
        sizes, listings = {}, {}
        for line in (self.records / "journal").read_text()[:moment].split("\n")[:-1]:
            kind, inode, *rest = line.split()
            if kind == "file":
                sizes[inode] = max(sizes.get(inode, 0), int(rest[0]))
            else:
                listings[inode] = [entry.split("/") for entry in rest]

        def write(inode, path):
            kept = self.records / inode
            if kept.is_file():
                path.write_bytes(kept.read_bytes()[: sizes.get(inode, 0)])
            elif inode in listings:
                path.mkdir()
                for name, child in listings[inode]:
                    write(child, path / name)

        listings.setdefault(str(self.root.stat().st_ino), [])
        write(str(self.root.stat().st_ino), target)
        return target
