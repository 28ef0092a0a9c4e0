import os

import pytest

from diarize.errors import InputError
from diarize.files import refuse_overwrite, replacing, write_whole

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX links, modes and pipes")


@pytest.fixture
def essay(tmp_path):
    path = tmp_path / "essay.txt"
    path.write_bytes(b"old")
    return path


def test_text_is_written_as_it_is_into_new_folders(tmp_path):
    path = tmp_path / "a" / "b" / ("n" * 250)
    write_whole(path, "é\r\n\n")
    assert path.read_bytes() == b"\xc3\xa9\r\n\n"
    assert list(path.parent.iterdir()) == [path]


def test_an_interrupted_write_leaves_the_old_file_and_nothing_else(essay):
    def write_half():
        with replacing(essay) as file:
            file.write(b"half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_half()
    assert essay.read_bytes() == b"old"
    assert list(essay.parent.iterdir()) == [essay]


def test_what_cannot_be_written_is_an_input_error(essay):
    for path, data in [(essay.parent, "x"), (essay / "below", "x"), (essay, "\ud800")]:
        with pytest.raises(InputError, match="cannot write"):
            write_whole(path, data)
    assert essay.read_bytes() == b"old"


@posix_only
def test_a_file_is_private_from_its_first_byte_and_so_are_its_new_folders(tmp_path, essay):
    essay.chmod(0o644)
    tmp_path.chmod(0o755)
    for path in (essay, tmp_path / "a" / "b" / "new"):
        with replacing(path) as file:
            assert os.fstat(file.fileno()).st_mode & 0o777 == 0o600
    assert {path.stat().st_mode & 0o077 for path in tmp_path.rglob("*")} == {0}
    assert tmp_path.stat().st_mode & 0o777 == 0o755


def test_a_file_that_is_not_private_has_the_usual_permissions(tmp_path, essay):
    write_whole(tmp_path / "new", "", private=False)
    assert (tmp_path / "new").stat().st_mode == essay.stat().st_mode


@posix_only
def test_a_link_stays_a_link_and_a_private_file_private(tmp_path, essay):
    essay.chmod(0o600)
    (tmp_path / "link").symlink_to(essay)
    write_whole(tmp_path / "link", b"new", private=False)
    assert essay.read_bytes() == b"new"
    assert essay.stat().st_mode & 0o777 == 0o600


@posix_only
def test_a_pipe_is_written_to_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with open(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_whole(tmp_path / "pipe", "through")
        assert reader.read() == b"through"


@posix_only
def test_an_input_is_recognised_under_any_name(tmp_path, essay):
    (tmp_path / "soft").symlink_to(essay)
    (tmp_path / "hard").hardlink_to(essay)
    (tmp_path / "copy").write_bytes(b"old")
    others = [tmp_path / "copy", tmp_path / "new"]
    refuse_overwrite(others, [essay, tmp_path / "missing"])
    for name in ("essay.txt", "soft", "hard", "new/../essay.txt"):
        with pytest.raises(InputError, match="overwrite the input"):
            refuse_overwrite([*others, tmp_path / name], [essay])
