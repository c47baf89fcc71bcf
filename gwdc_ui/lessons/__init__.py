"""The Learn page's steps, in order."""

from gwdc_ui.lessons import imaging, learning

LESSONS = (*imaging.LESSONS, *learning.LESSONS)
