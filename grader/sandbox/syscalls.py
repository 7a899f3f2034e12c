"""The system calls that a worker may make.

Among those left out are all that start a process, make a socket, send a signal, inspect another
process, or hold memory outside the address space.
"""

from __future__ import annotations

import errno
import fcntl
import os
import termios
from contextlib import suppress

from seccompy import Action, ArgCmp, CmpOp, Filter, supported

from grader.errors import GraderError
from grader.sandbox.host import WHERE

_ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat
    renameat2 creat ftruncate fsync fdatasync umask
    mmap munmap mremap mprotect madvise msync brk futex set_robust_list set_tid_address rseq
    rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack pause
    alarm setitimer getitimer restart_syscall nanosleep clock_nanosleep sched_yield
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit getrandom uname sysinfo
    getpid gettid getppid getuid geteuid getgid getegid getgroups getcpu sched_getaffinity
    wait4 exit exit_group
"""
# Landlock does not cover a file's metadata. Copying a file sets it, so these pretend to work.
_IGNORED = "chmod fchmod fchmodat utime utimes utimensat flock"
_UNSUPPORTED = "listxattr llistxattr flistxattr"
_REFUSED = """
    socket socketpair fork vfork clone execve kill tkill tgkill ptrace truncate link linkat symlink
    symlinkat chown lchown fchown fchownat prlimit64 fcntl
"""
_CLONE_THREAD = 0x10000
_ACCESS_MODE = os.O_WRONLY | os.O_RDWR
_FCNTLS = ("F_DUPFD", "F_DUPFD_CLOEXEC", "F_GETFD", "F_SETFD", "F_GETFL", "F_SETFL")
_IOCTLS = ("TCGETS", "FIOCLEX", "FIONCLEX", "FIONBIO")


def build_filter(*, may_exec: bool = False) -> Filter:
    """Compiled, for each worker to load. Of a call's rules, the first that matches applies."""
    # A call not named here seems absent, so that the C library falls back on an older one.
    rules = Filter(default=Action.ERRNO | errno.ENOSYS)
    rules.allow("clone", args=[ArgCmp(0, CmpOp.MASKED_EQ, _CLONE_THREAD, mask=_CLONE_THREAD)])
    if may_exec:  # what takes a worker's place is as confined as the worker was
        rules.allow("execve")
        with suppress(ValueError):  # not on this architecture
            rules.allow("arch_prctl")
    rules.allow("prlimit64", args={0: 0})  # its own
    for command in _FCNTLS:
        rules.allow("fcntl", args={1: getattr(fcntl, command)})
    for request in _IOCTLS:
        rules.allow("ioctl", args={1: getattr(termios, request)})
    rules.errno("ioctl", errno.ENOTTY)
    # A program that ignores every signal must still say where it hangs.
    rules.errno("rt_sigaction", 0, args=[ArgCmp(0, CmpOp.EQ, WHERE), ArgCmp(1, CmpOp.NE, 0)])
    rules.allow("rt_sigaction")
    for name, flags in (("open", 1), ("openat", 2)):
        with suppress(ValueError):  # not on this architecture
            # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
            truncating = ArgCmp(flags, CmpOp.MASKED_EQ, os.O_TRUNC, mask=os.O_TRUNC | _ACCESS_MODE)
            rules.errno(name, errno.EACCES, args=[truncating])
            neither = ArgCmp(flags, CmpOp.MASKED_EQ, _ACCESS_MODE, mask=_ACCESS_MODE)
            rules.errno(name, errno.EACCES, args=[neither])
            rules.allow(name)
    answers = {_ALLOWED: None, _IGNORED: 0, _UNSUPPORTED: errno.ENOTSUP, _REFUSED: errno.EPERM}
    for names, number in answers.items():
        for name in names.split():
            with suppress(ValueError):
                rules.allow(name) if number is None else rules.errno(name, number)
    if not (rules.program and supported()):  # each does work that every worker would repeat
        raise GraderError("This system does not allow seccomp filters.")
    return rules
