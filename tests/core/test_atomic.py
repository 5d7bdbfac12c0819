import errno

import pytest

from core.atomic import replacing, write_text
from core.errors import FileError


def test_a_full_disk_keeps_the_old_file_and_is_named(tmp_path):
    path = tmp_path / "labels.xml"
    write_text(path, "old")
    with pytest.raises(FileError, match=r"labels\.xml.*No space"), replacing(path) as draft:
        draft.write_text("half")
        raise OSError(errno.ENOSPC, "No space left on device")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
