"""Where the course is that comes with the package."""

from pathlib import Path


def template_folder() -> Path:
    """The course that `init` copies: inside the package in a wheel, and around it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "template" if (package / "template").is_dir() else package.parents[1]
