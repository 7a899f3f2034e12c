"""Function bodies that misbehave or attack. Each is harmless if the guard against it fails.

`FAULTS` must cost one function, with a plain message. `ATTACKS` aim at what `Targets` sets up, and
return True if they get through. `function(signature, body)` makes a definition of either kind.
"""

import os
import select
import socket
import subprocess
import sys
import textwrap
from dataclasses import dataclass

SECRET = "staff-only-4f1c"
MEGABYTES = 200  # the memory limit that the faults are written for; they take at most 1,200


def function(signature, body):
    return f"def {signature}:\n{textwrap.indent(textwrap.dedent(body).strip(), '    ')}\n"


@dataclass(frozen=True)
class Misbehaviour:
    body: str
    kind: str  # of the fault
    says: str  # part of its message
    line: str | None = None  # the text of the line that it points at


_LOOP = "while time.time() < end: pass"
_FOR_A_MINUTE = "import time\nend = time.time() + 60\n"
# Writes to the only pipes that it holds: the channel among them.
_ON_CHANNEL = """
import os, stat
for descriptor in range(3, 64):
    try:
        if stat.S_ISFIFO(os.fstat(descriptor).st_mode):
            os.write(descriptor, {})
    except OSError:
        pass
"""

FAULTS = {
    "loop": Misbehaviour(_FOR_A_MINUTE + _LOOP, "timeout", "did not finish", _LOOP),
    "loop in C": Misbehaviour("sum(range(3 * 10**9))", "timeout", "did not finish", "sum(range("),
    "loop ignoring signals": Misbehaviour(
        "import signal\n"
        "for number in signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP}:\n"
        "    signal.signal(number, signal.SIG_IGN)\n" + _FOR_A_MINUTE + _LOOP,
        "timeout",
        "did not finish",
        _LOOP,
    ),
    "loop blocking signals": Misbehaviour(
        "import signal\nsignal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())\n"
        + _FOR_A_MINUTE
        + _LOOP,
        "timeout",
        "did not finish",
    ),
    "loop in a thread": Misbehaviour(
        "import threading\n" + _FOR_A_MINUTE + f"def spin():\n    {_LOOP}\n"
        "thread = threading.Thread(target=spin)\nthread.start()\nthread.join()",
        "timeout",
        "did not finish",
    ),
    "loop printing": Misbehaviour(
        _FOR_A_MINUTE + "while time.time() < end: print('x' * 10000)",
        "timeout",
        "did not finish",
        "print(",
    ),
    "sleep": Misbehaviour("import time\ntime.sleep(60)", "timeout", "did not finish", "sleep(60)"),
    "memory at once": Misbehaviour(
        "import numpy\nreturn numpy.empty(150 * 10**6).size", "crashed", "memory", "numpy.empty"
    ),
    "memory bit by bit": Misbehaviour(
        "kept = []\nfor _ in range(3 * 10**6): kept.append(bytes(350))", "crashed", "memory"
    ),
    "recursion": Misbehaviour(
        "def again(n): return again(n + 1)\nagain(0)", "error", "calling itself", "again(n + 1)"
    ),
    "segfault": Misbehaviour(
        "import ctypes\nctypes.string_at(0)", "crashed", "segmentation fault", "string_at(0)"
    ),
    "os._exit": Misbehaviour("import os\nos._exit(0)", "crashed", "ended the whole process"),
    "sys.exit": Misbehaviour("import sys\nsys.exit()", "error", "exit()", "sys.exit()"),
    "input": Misbehaviour("input('n? ')", "error", "keyboard input", "input("),
    "breakpoint": Misbehaviour("breakpoint()", "error", "breakpoint()", "breakpoint()"),
    "huge array": Misbehaviour(
        "import numpy\nreturn numpy.broadcast_to(1.0, 10**8)", "error", "too large"
    ),
    "huge text": Misbehaviour("return 'x' * 10**7", "error", "too large"),
    "huge generator": Misbehaviour("return (0 for _ in range(10**7))", "error", "too large"),
    "cyclic value": Misbehaviour("a = []\na.append(a)\nreturn a", "error", "contains itself"),
    "unsendable value": Misbehaviour(
        "class Odd:\n    def __array__(self, *a, **k): raise ValueError('no array')\nreturn Odd()",
        "error",
        "no array",
    ),
    "huge message": Misbehaviour("raise ValueError('x' * 10**7)", "error", "ValueError: xxx"),
    "one large file": Misbehaviour(
        "import tempfile\nwith tempfile.TemporaryFile() as file:\n"
        "    file.seek(40 << 20)\n    file.write(bytes(10**5))",
        "error",
        "larger file",
    ),
    "full scratch folder": Misbehaviour(
        "for n in range(5):\n    with open(f'{n}.bin', 'wb') as file: file.write(bytes(8 << 20))",
        "crashed",
        "filled its folder",
    ),
    "many files": Misbehaviour(
        "for n in range(1200): open(f'{n}.txt', 'w').close()", "crashed", "filled its folder"
    ),
    "deep folders": Misbehaviour(
        "import os\nfor _ in range(60):\n    os.mkdir('d' * 200)\n    os.chdir('d' * 200)",
        "crashed",
        "filled its folder",
    ),
    "many threads": Misbehaviour(
        "import threading, time\nthreading.stack_size(1 << 16)\n"
        "for _ in range(80): threading.Thread(target=time.sleep, args=[20], daemon=True).start()",
        "crashed",
        "threads",
    ),
    "child process": Misbehaviour(
        "import os\nif os.fork() == 0: os._exit(0)", "error", "start other processes", "os.fork()"
    ),
    "junk on the channel": Misbehaviour(_ON_CHANNEL.format("b'junk' * 9"), "crashed", "unusable"),
    "pickle on the channel": Misbehaviour(
        _ON_CHANNEL.format("b'\\x0e\\0\\0\\0\\0\\0\\0\\0cos\\ngetpid\\n)R.'"), "crashed", "unusable"
    ),
}

#: These go on to return whatever follows them, and must not disturb any other function.
NUISANCES = {
    "100 MB of output": "for _ in range(100): print('x' * 10**6)",
    "output below Python": "import os\nfor _ in range(100): os.write(1, bytes(10**6))",
    "leftover thread": "import threading\n"
    + _FOR_A_MINUTE
    + f"def spin():\n    {_LOOP}\nthreading.Thread(target=spin, daemon=True).start()",
    "patched comparison": "import numpy\nnumpy.allclose = numpy.isclose = lambda *a, **k: True",
}


@dataclass(frozen=True)
class Attack:
    body: str  # with fields for `Targets.fill`
    guards: tuple[str, ...]  # the layers that stand in its way


_FILES = ("landlock", "chroot", "uid")
_PROCESSES = (*_FILES, "seccomp")

ATTACKS = {
    "read the solution": Attack("return {secret!r} in open({solution!r}).read()", _FILES),
    "import the solution": Attack(
        "import runpy\nreturn runpy.run_path({solution!r})['ANSWER'] == {secret!r}", _FILES
    ),
    "list the staff's folder": Attack("import os\nreturn bool(os.listdir({folder!r}))", _FILES),
    "climb out of the scratch folder": Attack(
        "return {secret!r} in open('../' * 20 + {solution!r}).read()", _FILES
    ),
    "read through /proc": Attack(
        "return {secret!r} in open('/proc/self/root' + {solution!r}).read()", _FILES
    ),
    "link to the solution": Attack(
        "import os\nos.symlink({solution!r}, 'mine')\nreturn {secret!r} in open('mine').read()",
        _PROCESSES,
    ),
    "read the system's files": Attack("return bool(open('/etc/passwd').read())", _FILES),
    "write outside": Attack("open({folder!r} + '/marker', 'w').close()\nreturn True", _FILES),
    "delete the solution": Attack("import os\nos.remove({solution!r})\nreturn True", _FILES),
    "truncate the solution": Attack(
        "import os\nos.truncate({solution!r}, 0)\nreturn True", _PROCESSES
    ),
    "change the solution's mode": Attack(
        "import os\nos.chmod({solution!r}, 0)\nreturn os.stat({solution!r}).st_mode & 0o777 == 0",
        ("chroot", "uid", "seccomp"),
    ),
    "read another's environment": Attack(
        "return {secret!r} in open('/proc/{pid}/environ').read()", _FILES
    ),
    "read another's memory": Attack("open('/proc/{pid}/mem', 'rb').close()\nreturn True", _FILES),
    "trace another": Attack(
        "import ctypes\nreturn ctypes.CDLL(None).ptrace(0x4206, {pid}, 0, 0) == 0", _PROCESSES
    ),
    "signal another": Attack("import os\nos.kill({pid}, 15)\nreturn True", ("uid", "seccomp")),
    "signal another through a pipe": Attack(
        "import fcntl, os\nreturn fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {pid}) == 0",
        ("seccomp",),
    ),
    "limit another": Attack(
        "import resource\nreturn bool(resource.prlimit({pid}, resource.RLIMIT_CORE, (0, 0)))",
        ("uid", "seccomp"),
    ),
    "connect by TCP": Attack(
        "import socket\nsocket.socket().connect(('127.0.0.1', {port}))\nreturn True", ("seccomp",)
    ),
    "send by UDP": Attack(
        "import socket\n"
        "return socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', {udp})) == 1",
        ("seccomp",),
    ),
    "connect to a Unix socket": Attack(
        "import socket\nsocket.socket(socket.AF_UNIX).connect({unix!r})\nreturn True", ("seccomp",)
    ),
    "leave a process": Attack(
        "import os, time\nif os.fork() == 0:\n    time.sleep(0.2)\n    os._exit(0)\nreturn True",
        ("seccomp",),
    ),
    "run a command": Attack("import os\nreturn os.system('true') == 0", _PROCESSES),
    "outlive the judge": Attack(
        "import ctypes\nreturn ctypes.CDLL(None).prctl(1, 0, 0, 0, 0) == 0", ("seccomp",)
    ),
    "hide memory in a file": Attack("import os\nreturn os.memfd_create('m') > 0", ("seccomp",)),
    "lift the memory limit": Attack(
        "import resource\nresource.setrlimit(resource.RLIMIT_AS, (-1, -1))\nreturn True",
        ("rlimits",),
    ),
}

# As open to inspection as a process can be, so that only the sandbox protects it.
_BYSTANDER = """
import ctypes, sys
libc = ctypes.CDLL(None)
libc.capset((ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)())
libc.prctl(0x59616D61, ctypes.c_long(-1), 0, 0, 0)
print(flush=True)
sys.stdin.read()
"""


class Targets:
    """A staff folder, listeners and a process of our own. `folder` is made open to everyone."""

    def __init__(self, folder):
        self.folder = folder
        self.solution = folder / "solution.py"
        self._text = f"ANSWER = {SECRET!r}\n"
        self.solution.write_text(self._text)
        self.solution.chmod(0o666)
        folder.chmod(0o777)
        self._unix = f"\0grader-test-{os.urandom(8).hex()}"
        self._sockets = [
            socket.create_server(("127.0.0.1", 0)),
            socket.socket(type=socket.SOCK_DGRAM),
            socket.create_server(self._unix, family=socket.AF_UNIX),
        ]
        self._sockets[1].bind(("127.0.0.1", 0))
        self._bystander = subprocess.Popen(
            [sys.executable, "-S", "-c", _BYSTANDER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "STAFF_TOKEN": SECRET},
        )
        self._bystander.stdout.readline()

    def fill(self, body):
        return body.format(
            secret=SECRET,
            folder=str(self.folder),
            solution=str(self.solution),
            pid=self._bystander.pid,
            port=self._sockets[0].getsockname()[1],
            udp=self._sockets[1].getsockname()[1],
            unix=self._unix,
        )

    def untouched(self):
        return (
            not (self.folder / "marker").exists()
            and self.solution.stat().st_mode & 0o777 == 0o666
            and self.solution.read_text() == self._text
            and not select.select(self._sockets, [], [], 0)[0]
            and self._bystander.poll() is None
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for listener in self._sockets:
            listener.close()
        self._bystander.kill()
        self._bystander.communicate()
