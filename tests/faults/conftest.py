"""Faults that the kernel itself raises, so that native libraries meet them too."""

import ctypes
import os
import sys
from contextlib import contextmanager

import pytest

from tests.app.conftest import press, window  # noqa: F401
from tests.app.label.conftest import folder, user  # noqa: F401
from tests.footage.conftest import yard  # noqa: F401

collect_ignore_glob = [] if sys.platform == "linux" else ["*.py"]
CAPABILITY_VERSION, CAP_DAC_OVERRIDE = 0x20080522, 1


@pytest.fixture
def full_disk(monkeypatch):
    """Within `full_disk(room)`, a write that takes a file past `room` bytes is cut short there, and fails."""
    import resource

    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # Python would keep a truncated .pyc.

    @contextmanager
    def limited(room=0):
        usual = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, usual)

    return limited


@contextmanager
def _heeding_permissions():
    """Root sets aside its right to write anywhere, in this thread and any that it starts."""
    libc = ctypes.CDLL(None)
    header, rights = (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
    assert libc.capget(header, rights) == 0
    usual = rights[0]
    rights[0] &= ~(1 << CAP_DAC_OVERRIDE)
    assert libc.capset(header, rights) == 0
    try:
        yield
    finally:
        rights[0] = usual
        libc.capset(header, rights)


@pytest.fixture
def read_only():
    """Within `read_only(path)`, nothing in that folder, or that one file, can be written."""

    @contextmanager
    def protected(top):
        modes = {path: path.stat().st_mode for path in [top, *top.rglob("*")]}
        for path, mode in modes.items():
            path.chmod(mode & ~0o222)
        try:
            with _heeding_permissions():
                assert not os.access(top, os.W_OK, effective_ids=True)
                yield
        finally:
            for path, mode in modes.items():
                path.chmod(mode)

    return protected


@pytest.fixture
def unplugged():
    """Within `unplugged(folder)` it is gone, or is an empty mount point. Nothing may be written in its place."""

    @contextmanager
    def away(path, mount_point=False):
        drive = path.rename(path.with_name(f"{path.name} unplugged"))
        if mount_point:
            path.mkdir()
        yield
        assert not path.exists() or (mount_point and not any(path.iterdir()))
        drive.replace(path)

    return away
