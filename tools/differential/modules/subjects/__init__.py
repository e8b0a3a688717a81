"""The modules that have scenarios."""
from . import commands, edits, files, network, packages, system

SUBJECTS = [*files.SUBJECTS, *edits.SUBJECTS, *commands.SUBJECTS, *network.SUBJECTS, *system.SUBJECTS, *packages.SUBJECTS]

# The twenty that public projects use most, of those that work on a host.
COMMONEST = {
    "apt", "apt_repository", "blockinfile", "command", "copy", "file", "find", "ini_file", "lineinfile", "package",
    "replace", "service", "shell", "slurp", "stat", "sysctl", "systemd_service", "template", "uri", "yum_repository",
}  # fmt: skip
