"""One job on a platform. The launcher runs this module in the unpacked archive."""

from __future__ import annotations

import sys
from pathlib import Path

import msgspec

from grader.platforms import PLATFORMS
from grader.platforms.platform import JOB, Job
from grader.platforms.supervisor import supervise
from grader.result import Result


def main(folder: Path, home: Path) -> None:
    job = msgspec.json.decode((home / JOB).read_bytes(), type=Job)
    platform = PLATFORMS[job.platform]
    result = supervise(job, platform, folder, home)
    if job.worker_megabytes < job.promised_megabytes:
        _excuse_lack_of_memory(job, result)
    platform.adjust(job, result.tally(), folder)
    output = platform.output(job, result.tally())
    for name, text in output.files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        # In place: MarkUs lets a tester write to a student's file, but not replace it.
        (folder / name).write_bytes(text.encode())
    sys.stderr.buffer.write(output.stderr.encode())
    sys.stdout.buffer.write(output.stdout.encode())


def _excuse_lack_of_memory(job: Job, result: Result) -> None:
    """Code that might have fitted in the assignment's own limit is not marked down."""
    starved = {i.target for i in result.items if i.status == "crashed" and "memory" in i.message}
    for item in result.items:
        if item.score < item.max_score and (causes := starved & {item.target, *item.caused_by}):
            item.status, item.score = "pending", 0.0
            item.message = (
                f"`{min(causes)}` ran out of memory. It has {job.worker_megabytes} MB here, not "
                f"the assignment's {job.promised_megabytes} MB, so staff will mark this."
            )


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path.cwd())
