"""Every connection is an open file, and a process that has run out of those can open nothing else."""

import sys

# Each keep-alive connection counts, idle or not, and every participant holds one.
MOST_CONNECTIONS = 4096
_FILES_AT_REST = 64  # a web process has about 20: pipes, the event loop's own, the listening socket
_FILES_PER_THREAD = 8  # SQLite's three, a body, an upload, a spooled query, a template, a static file


def make_room(threads: int) -> int:
    """Raises the soft limit, which children inherit. Returns how many connections each may then accept."""
    if sys.platform == "win32":  # whose sockets count against no such limit
        return MOST_CONNECTIONS
    import resource

    kept = _FILES_AT_REST + _FILES_PER_THREAD * threads
    wanted = MOST_CONNECTIONS + kept
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or soft >= wanted:
        return MOST_CONNECTIONS
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    try:
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    except (OSError, ValueError):  # macOS has a ceiling that the hard limit does not show
        allowed = soft
    return allowed - kept
