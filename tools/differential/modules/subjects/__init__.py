"""The modules that have scenarios."""
from . import commands, edits, facts, files, kernel, network, packages, rpms, system, tools

SUBJECTS = [subject for family in (files, edits, commands, network, system, kernel, packages, rpms, facts, tools) for subject in family.SUBJECTS]

# The twenty that public projects use most, of those that work on a host.
COMMONEST = {
    "apt", "apt_repository", "blockinfile", "command", "copy", "file", "find", "ini_file", "lineinfile", "package",
    "replace", "service", "shell", "slurp", "stat", "sysctl", "systemd_service", "template", "uri", "yum_repository",
}  # fmt: skip
