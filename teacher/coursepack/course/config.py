"""Reads nbgrader's settings for a course, as nbgrader's own commands do."""

import sys
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from traitlets.config import Config, JSONFileConfigLoader, PyFileConfigLoader

from .errors import CourseError


def read_config(root: Path) -> Config:
    if str(root) not in sys.path:
        sys.path.append(str(root))  # for a teacher's own plug-in
    config = Config()
    for shared in reversed(jupyter_config_path()):
        _load(config, Path(shared))
    config.CourseDirectory.root = str(root)
    _load(config, root)
    return config


def _load(config: Config, folder: Path) -> None:
    """Add the settings of this folder's nbgrader_config, if it has one."""
    for suffix, loader in {"py": PyFileConfigLoader, "json": JSONFileConfigLoader}.items():
        path = folder / f"nbgrader_config.{suffix}"
        if path.is_file():
            try:
                config.merge(loader(path.name, str(folder)).load_config())
            except Exception as error:
                raise CourseError(f"{path} can't be loaded ({error}). Fix that file.") from error
