"""Modules that make, move and look at files."""
from __future__ import annotations

from random import Random

from ..scenario import Subject
from .states import ANYTHING, ATTRIBUTES, MOSTLY_FILES, MOSTLY_TREES, PATHS, folder_with, spellings, tree

# With two slashes before a tree's name, Ansible's copy writes the tree to the root of the file system.
SOURCES = [*(path.replace("./@@//", ".//@@/") for path in spellings("g")), "@@/g/", "$CASE/@@/g/"]
TIMES = ["preserve", "now", "201901020304.05"]
TEMPLATE_LINES = ["a={{ 1 + 1 }}", "{% if true %}\nyes\n  {% endif %}", "  {% set x = 1 %}", "{# note #}", "é", "", "<< 2 >>", "b"]
PACKERS = ["tar -C @@/t -cf @@/g .", "tar -C @@ -czf @@/g t", "tar -C @@/t -cJf @@/g in a.txt", "(cd @@/t; zip -qr - . | cat >../g)"]


def archive_and_folder(dice: Random) -> list[str]:
    """An archive at g, and a folder f in which it may be half unpacked."""
    steps = [*folder_with(f=MOSTLY_TREES)(dice), *tree(dice, "@@/t"), "echo a >@@/t/a.txt"]
    return [*steps, "find @@/t -exec touch -h -d 2019-01-01T00:00:00Z {} +", dice.choice(PACKERS), "rm -r @@/t"]


SUBJECTS = [
    Subject(
        "file",
        folder_with(f=ANYTHING, g=ANYTHING),
        {
            **ATTRIBUTES, "path": PATHS, "src": ["g", "$CASE/@@/g", "f.real", "@@/g", "nowhere"],
            "access_time": TIMES, "modification_time": TIMES,
            "access_time_format": ["%Y%m%d%H%M.%S"], "modification_time_format": ["%Y%m%d%H%M.%S", "%Y%d%m%H%M.%S"],
        },
        usually="state mode|src|owner",
    ),
    Subject(
        "copy",
        folder_with(f=ANYTHING, g="file file file tree tree link treelink"),
        {
            **ATTRIBUTES, "dest": PATHS, "src": SOURCES, "content": ["a=1\n", "é", "", 5, {"k": [1, True]}, "x\r\ny"],
            "mode": [*ATTRIBUTES["mode"], "preserve", "preserve"], "directory_mode": ["0700", "g+w"],
            "checksum": ["0" * 40],
        },
        usually="src|src|content remote_src|mode|backup",
    ),
    Subject(
        "template",
        folder_with(TEMPLATE_LINES, f=ANYTHING, g="file file file link"),
        {
            **ATTRIBUTES, "dest": PATHS, "src": spellings("g"), "mode": [*ATTRIBUTES["mode"], "preserve"],
            "block_start_string": ["<%"], "block_end_string": ["%}"], "variable_start_string": ["<<"],
            "variable_end_string": [">>"], "comment_start_string": ["<#"], "comment_end_string": ["#}"],
            "output_encoding": ["utf-8", "latin-1", "utf-16"], "newline_sequence": ["\n", "\r\n", "\\r\\n", "\r"],
        },
    ),
    Subject("stat", folder_with(f=ANYTHING), {"path": PATHS}, unstable="version"),
    Subject("slurp", folder_with(f=MOSTLY_FILES), {"src": PATHS}),
    Subject(
        "find",
        folder_with(f=MOSTLY_TREES, g=ANYTHING),
        {
            "paths": [*spellings("f"), "@@/f/", ["@@/f", "@@/g"], "@@/f,@@/g"],
            "patterns": ["*.txt", "*.txt,*.conf", ["a*", ".h*"], r".*\.conf$", "[ab].*", "?.conf", "a"],
            "excludes": ["*.txt", "in", ["a.txt", "b.*"], r"^a"], "contains": ["a=", ".*two", "^city=Z.rich$", "1$", "ü"],
            "age": ["1d", "-1d", "2w", 0], "size": ["1", "-4", "1k", "-1k", 0], "depth": [1, 2, 0], "limit": [50],
            "encoding": ["utf-8", "latin-1"], "mode": ["0644", "u=rw", "0700", "o=r"],
        },
        usually="recurse patterns|file_type|contains",
    ),
    Subject(
        "unarchive",
        archive_and_folder,
        {
            **ATTRIBUTES, "src": spellings("g"), "dest": [*spellings("f"), "@@/f/"], "creates": ["$CASE/@@/f/a.txt", "@@/f/no"],
            "exclude": [["a.txt"], ["*.conf"], "in"], "include": [["a.txt"], ["t/a.txt"]],
            "extra_opts": [["--strip-components=1"], []], "io_buffer_size": [16],
        },
        usually="remote_src",
        unstable="extract_results diff",
    ),
    Subject(
        "community.general.archive",
        folder_with(f="missing missing missing file", g=ANYTHING, h="file missing tree"),
        {
            **ATTRIBUTES, "path": ["$CASE/@@/g", "@@/g", "$CASE/@@/g/*", ["$CASE/@@/g", "$CASE/@@/h"], "$CASE/@@/g/"],
            "dest": ["$CASE/@@/f", "@@/f"], "exclude_path": ["$CASE/@@/g/a.txt", "$CASE/@@/h"], "exclusion_patterns": [["*.conf"]],
        },
        usually="dest",
        unstable="size",
    ),
    Subject(
        "assemble",
        folder_with(f=ANYTHING, g=MOSTLY_TREES),
        {**ATTRIBUTES, "src": SOURCES, "dest": PATHS, "delimiter": ["--", "#\\n", "é\n"], "regexp": [r"\.conf$", "^a"]},
    ),
    Subject("fetch", folder_with(f=ANYTHING, g=MOSTLY_FILES), {"src": ["$CASE/@@/g", "@@/g"], "dest": PATHS}, always="flat"),
    Subject(
        "tempfile",
        folder_with(f=MOSTLY_TREES),
        {"path": spellings("f"), "prefix": ["pre-"], "suffix": [".é", ""]},
        always="path",
    ),
    Subject(
        "ansible.posix.acl",
        lambda dice: [*folder_with(f="file tree tree link")(dice), dice.choice(["true", "setfacl -m u:nobody:rw @@/f"])],
        {
            "path": spellings("f"), "entity": ["nobody", "root", "1"], "permissions": ["rw", "r-x", "7", "rX"],
            "entry": ["user:nobody:rw-", "u:nobody", "default:group:root:r", "d:u:nobody", "mask::r", "other::---"],
            "state": ["present", "present", "absent", "query"],
        },
        usually="state etype entity permissions|permissions|entry",
        never="use_nfsv4_acls",
    ),
    Subject(
        "ansible.posix.synchronize",
        folder_with(f=ANYTHING, g=MOSTLY_TREES),
        {
            "src": ["$CASE/@@/g", "$CASE/@@/g/", "@@/g/", "'$CASE/@@/g'"], "dest": ["$CASE/@@/f", "$CASE/@@/f/", "@@/f", "$CASE/@@/é f"],
            "rsync_opts": [["--exclude=*.conf"], ["--exclude 'a.txt'"], "--chmod=F600", ['--exclude="in"']],
            "rsync_path": ["rsync"], "rsync_timeout": [30],
        },
        never="_local_rsync_password _local_rsync_path _ssh_args _substitute_controller dest_port private_key link_dest",
        unstable="cmd",
    ),
]  # fmt: skip
