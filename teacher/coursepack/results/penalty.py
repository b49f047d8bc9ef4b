"""What being late costs: by course.toml, and where that is silent, by nbgrader's plug-in."""

import functools
import math
from typing import Any

from nbgrader.preprocessors import AssignLatePenalties

from ..course.errors import CourseError
from ..master.assignment import Assignment
from .lateness import DAY_SECONDS


class Penalty:
    def __init__(self, assignment: Assignment, max_points: float) -> None:
        self._percent = percent = assignment.settings.late_penalty
        self._config = config = assignment.course.config
        self._max_points = max_points
        method = config.get("LateSubmissionPlugin", {}).get("penalty_method", "none")
        has_plugin = method != "none" or "plugin_class" in config.get("AssignLatePenalties", {})
        self.is_set = has_plugin if percent is None else bool(percent)

    def of(self, student: str, score: float, seconds_late: float) -> float:
        """The points that it costs, which is never more than `score`."""
        if not seconds_late:
            return 0
        if self._percent is None:
            penalty = self._nbgraders_own(student, score, seconds_late)
        else:
            days = math.ceil(seconds_late / DAY_SECONDS)
            penalty = days * self._percent / 100 * self._max_points
        return round(max(0, min(penalty, score)), 6)

    def _nbgraders_own(self, student: str, score: float, seconds_late: float) -> float:
        try:
            penalty = self._plugin.late_submission_penalty(student, score, seconds_late)
            return float(penalty or 0)
        except Exception as error:
            raise CourseError(
                f"nbgrader's late plug-in fails ({error!r}). "
                "Fix the plug-in, or its setting in nbgrader_config.py."
            ) from error

    @functools.cached_property
    def _plugin(self) -> Any:
        penalties = AssignLatePenalties(config=self._config)
        penalties.init_plugin()
        return penalties.plugin_inst
