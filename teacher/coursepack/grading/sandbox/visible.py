"""Which paths a student's process needs, and which it must not see."""

import functools
import os
import site
import sys
from pathlib import Path

from ...course import Course
from ...course.template import template_folder

_PREFIXES = {Path(prefix) for prefix in ("/", "/usr", "/usr/local", sys.base_prefix, sys.prefix)}
_OF_THE_SYSTEM = ["/etc/ld.so.cache", "/etc/alternatives", "/etc/localtime", "/usr/share"]


def secrets_of(course: Course) -> frozenset[Path]:
    """The folders with solutions or students' work. An installed coursepack has the solutions."""
    secrets = {course.root, Path(__file__).resolve().parents[2], template_folder()}
    for prefix in _PREFIXES:
        secrets.update(prefix.glob("lib/*/*-packages/coursepack"))
    return frozenset(secret.resolve() for secret in secrets)


@functools.cache
def needed_by(program: str) -> set[Path]:
    """The folders and files without which a Python or its packages don't run."""
    links = [Path(program)]  # it may be a chain of links through other folders
    while links[-1].is_symlink():
        links.append(Path(os.path.normpath(links[-1].parent / links[-1].readlink())))
    prefixes = _PREFIXES | {links[0].parent.parent, links[-1].parent.parent}
    parts = ("bin", "lib", "lib64", "DLLs", "pyvenv.cfg")
    paths = {prefix / part for prefix in prefixes for part in parts}
    paths |= {link for link in links if paths.isdisjoint(link.parents)}
    paths.update(map(Path, [*_OF_THE_SYSTEM, *os.getenv("LD_LIBRARY_PATH", "").split(os.pathsep)]))
    if site.ENABLE_USER_SITE:
        paths.add(Path(site.getusersitepackages()))
    return {path for path in paths if path.is_absolute() and path.exists()}
