"""What the tests must do differently for a program that is built with the sanitizers, as in scripts/sanitize."""

import os
import re
import subprocess
from pathlib import Path

LEAKS = Path(__file__).resolve().parents[1] / "unit/leaks.txt"
REPORT_STATUS = 99  # by default a report ends with 1, which many tests expect
REPORT = re.compile(r"ERROR: \w+Sanitizer|: runtime error: ")

ENVIRONMENT = {
    "ASAN_OPTIONS": f"exitcode={REPORT_STATUS}",
    "UBSAN_OPTIONS": f"exitcode={REPORT_STATUS}:print_stacktrace=1",
    "LSAN_OPTIONS": f"suppressions='{LEAKS}':print_suppressions=0",
}


def are_built_into(binary):
    asking = os.environ | {"ASAN_OPTIONS": "help=1"}
    return b"AddressSanitizer" in subprocess.run([binary, "--version"], env=asking, capture_output=True).stderr


def allocation_cap(most_bytes):
    """The address sanitizer reserves terabytes, so it cannot start under a limit of the system. It has its own."""
    return {"ASAN_OPTIONS": f"{ENVIRONMENT['ASAN_OPTIONS']}:max_allocation_size_mb={most_bytes // 2**20}"}


def have_reported(done):
    return done.returncode == REPORT_STATUS or bool(REPORT.search(str(done.stderr)))
