"""The files that a test makes for a student's code to read."""

import os


class Scratch:
    """Remembers its files, so that a check can be repeated after they were removed."""

    def __init__(self) -> None:
        self._folder = ""
        self._files: dict[str, bytes] = {}

    def add(self, name: str, content: str) -> str:
        import tempfile

        self._folder = self._folder or tempfile.mkdtemp()
        path = os.path.join(self._folder, name)
        self._files[path] = content.encode()
        self._write(path)
        return path

    def without_folder(self, code: str) -> str:
        """The code with each path shortened to the file's name."""
        if not self._folder:
            return code
        return code.replace(repr(self._folder + os.sep)[1:-1], "")

    def _write(self, path: str) -> None:
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        with open(path, "wb") as file:
            file.write(self._files[path])

    def restore(self) -> None:
        for path in self._files:
            self._write(path)

    def remove(self) -> None:
        if self._folder:
            import shutil

            shutil.rmtree(self._folder, ignore_errors=True)
