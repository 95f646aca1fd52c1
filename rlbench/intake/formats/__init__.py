"""The built-in download formats, as a plugin."""

from collections.abc import Iterator

from rlbench.contracts.formats import DownloadFormat
from rlbench.hookspecs import hookimpl
lazy from rlbench.intake.formats import canvas, folders, gradescope, moodle


@hookimpl
def rlbench_formats() -> Iterator[DownloadFormat]:
    yield DownloadFormat("gradescope-download", gradescope.recognises, gradescope.read)
    yield DownloadFormat("moodle-download", moodle.recognises, moodle.read)
    yield DownloadFormat("canvas-download", canvas.recognises, canvas.read)
    yield DownloadFormat("folders", lambda entries: False, folders.read)  # what is left
