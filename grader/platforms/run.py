"""One job on a platform. The launcher runs this module in the unpacked archive."""

from __future__ import annotations

import sys
from pathlib import Path

import msgspec

from grader.platforms import PLATFORMS
from grader.platforms.platform import JOB, Job
from grader.platforms.supervisor import supervise


def main(folder: Path, home: Path) -> None:
    job = msgspec.json.decode((home / JOB).read_bytes(), type=Job)
    platform = PLATFORMS[job.platform]
    result = supervise(job, platform, folder, home)
    platform.adjust(job, result.tally(), folder)
    output = platform.output(job, result.tally())
    for name, text in output.files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        # In place: MarkUs lets a tester write to a student's file, but not replace it.
        (folder / name).write_bytes(text.encode())
    sys.stderr.buffer.write(output.stderr.encode())
    sys.stdout.buffer.write(output.stdout.encode())


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path.cwd())
