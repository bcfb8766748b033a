"""Runs a Linux program that cannot watch the machine's network interfaces.

Chromium drops its waiting requests whenever an interface comes or goes, as one does each time that another test starts
or stops a cluster. No option turns that off.
"""

import ctypes
import errno
import os
import socket
import sys

# These are from seccomp.h.
ALLOW, FAIL_WITH, EQUALS = 0x7FFF0000, 0x00050000, 4


class Comparison(ctypes.Structure):
    _fields_ = (("argument", ctypes.c_uint), ("operator", ctypes.c_int), ("values", ctypes.c_uint64 * 2))


if __name__ == "__main__":
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(ALLOW))
    call = seccomp.seccomp_syscall_resolve_name(b"socket")
    is_netlink = Comparison(0, EQUALS, (socket.AF_NETLINK, 0))
    seccomp.seccomp_rule_add_array(rules, FAIL_WITH | errno.EAFNOSUPPORT, call, 1, ctypes.byref(is_netlink))
    seccomp.seccomp_load(rules)
    os.execv(sys.argv[1], sys.argv[1:])
