"""The files that a test gives a student's code to read."""

import os


def checksum_of(path: str) -> int | None:
    """The CRC-32 of a file without its blank space, which editors differ on. None if it is gone."""
    import zlib

    if not os.path.isfile(path):
        return None
    with open(path, "rb") as file:
        return zlib.crc32(b"".join(file.read().split()))


class Scratch:
    """Remembers its files, so that a check can be repeated after they were removed."""

    def __init__(self) -> None:
        self._folder = ""
        self.contents: dict[str, str] = {}  # by name

    def add(self, name: str, content: str) -> str:
        """Write a file, and give its path."""
        import tempfile

        if not self._folder:
            self._folder = tempfile.mkdtemp()
        self.contents[name] = content
        return self._write(name)

    def without_folder(self, code: str) -> str:
        """The code with each path shortened to the file's name."""
        if not self._folder:
            return code
        as_in_a_literal = repr(self._folder + os.sep)[1:-1]  # with backslashes doubled
        return code.replace(as_in_a_literal, "")

    def _write(self, name: str) -> str:
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        path = os.path.join(self._folder, name)
        with open(path, "wb") as file:
            file.write(self.contents[name].encode())
        return path

    def restore(self) -> None:
        for name in self.contents:
            self._write(name)

    def remove(self) -> None:
        if self._folder:
            import shutil

            shutil.rmtree(self._folder, ignore_errors=True)
