"""Modules that edit a text file, here always one in the scenario's folder."""
from __future__ import annotations

from ..scenario import Subject
from .states import ATTRIBUTES, LINES, MOSTLY_FILES, PATHS, folder_with, spellings

PATTERNS = ["^a=", "^#? ?a=(\\d)", "^b\\s*=", "ü", "^city=(\\w+)$", "^$", "nowhere", "(?i)^a", "line $", "^city=Z.rich", "\\d$", "^a=1$\n"]
EDIT = {
    **ATTRIBUTES, "path": PATHS, "encoding": ["utf-8", "latin-1"],
    "insertafter": [*PATTERNS, "EOF", "BOF"], "insertbefore": [*PATTERNS, "BOF", "EOF"],
}  # fmt: skip
BEGIN, END = "# BEGIN ANSIBLE MANAGED BLOCK", "# END ANSIBLE MANAGED BLOCK"
BLOCK_LINES = [*LINES, f"{BEGIN}\na=1\n{END}", f"{BEGIN}\nold\n{END}", BEGIN, END]
INI_LINES = ["[main]", "[main]", "[other]", "[ main ]", "a=1", "a = 2", "; a = 0", "#b=1", "b", "", "city = Zürich", "  a = 3", "ab = 1"]
KEYS = ["ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAI" + letter * 43 for letter in "AB"]
KEY_LINES = [KEYS[0], f"{KEYS[0]} me@home", f'no-pty,from="a,b" {KEYS[1]} é', "# note", "", "not a key"]
HOST_LINES = [f"one {KEYS[0]}", f"two {KEYS[0]}", f"one,two {KEYS[1]}", "# note", f"@cert-authority one {KEYS[1]}"]
REPOSITORY_LINES = ["[main]\nname = Main\nbaseurl = file:///srv/main", "[other]\n# note\nname=Other\nenabled=0", ""]
REPOSITORY_TEXTS = (
    "bandwidth cost deltarpm_metadata_percentage deltarpm_percentage gpgcakey include metadata_expire metalink mirrorlist "
    "mirrorlist_expire password priority proxy proxy_password proxy_username retries sslcacert sslclientcert sslclientkey "
    "throttle timeout ui_repoid_vars username"
)

SUBJECTS = [
    Subject(
        "lineinfile",
        folder_with(f=MOSTLY_FILES),
        {
            **EDIT, "regexp": PATTERNS, "search_string": ["a=", "ü", "[main]", "nowhere"],
            "line": ["a=1", "a=3", "b = two", "", "city=Köln", "a=\\1", "two\nlines", "ended\n", 5],
            "state": ["present", "present", "absent"],
        },
        always="line",
        usually="regexp|regexp|search_string|create insertafter|insertbefore|state|backrefs|firstmatch",
    ),
    Subject(
        "blockinfile",
        folder_with(BLOCK_LINES, f=MOSTLY_FILES),
        {
            **EDIT, "block": ["a=1", "a=1\n", "one\n\ntwo é\n", "", "x\r\ny"], "marker": ["# {mark} é", "<!-- {mark} -->", "# same"],
            "marker_begin": ["start"], "marker_end": ["stop"], "insertafter": [*EDIT["insertafter"], "(?m)a=1\\n.*two"],
        },
        usually="block insertafter|insertbefore|state|create|append_newline|prepend_newline",
    ),
    Subject(
        "replace",
        folder_with(f=MOSTLY_FILES),
        {
            **EDIT, "regexp": [*PATTERNS, "\\s+$", "^", "a*", "\\n\\n"], "replace": ["", "x", "\\1", "é\\n", "\\g<0>!", "a=1"],
            "after": ["a=1", "\\[main\\]", "^b"], "before": ["two", "line", "a=2$"],
        },
        usually="replace",
        never="others",  # a heading in 2.17's documentation, and no option
    ),
    Subject(
        "community.general.ini_file",
        folder_with(INI_LINES, f=MOSTLY_FILES),
        {
            **EDIT, "section": ["main", "main", "other", "new é"], "option": ["a", "a", "b", "city", "new"],
            "value": ["1", 2, "", "Köln", True, "x = y"], "values": [["1", "2"], ["3"], [], ["1", "1"]],
            "section_has_values": [[{"option": "a", "value": "1"}], [{"option": "a", "values": ["1", "2"]}]],
        },
        usually="section option value|value|values",
    ),
    Subject(
        "yum_repository",
        lambda dice: [*folder_with(REPOSITORY_LINES, f=MOSTLY_FILES)(dice), "mv @@/f @@/main.repo"],
        {
            **ATTRIBUTES, **dict.fromkeys(REPOSITORY_TEXTS.split(), ("10", 7, "$x/é%20")),
            **dict.fromkeys(["baseurl", "gpgkey", "exclude", "includepkgs"], ("file:///srv/main", ["a*", "b"], "a,b")),
            "name": ["main", "main", "other"], "file": ["main"], "description": ["Main", "Ünï"], "reposdir": ["@@", "$CASE/@@", "@@/no"],
        },
        always="reposdir",
        usually="description baseurl file",
    ),
    Subject(
        "community.general.pam_limits",
        folder_with(["* soft nofile 100", "me\thard\tnofile\t200\t#why", "# note", "", "* - core unlimited"], f=MOSTLY_FILES),
        {
            "dest": spellings("f"), "domain": ["*", "me", "@é"], "value": ["100", 150, "unlimited", "-1", "many"],
            "comment": ["why", ""], "limit_item": ["nofile", "nofile", "core", "nice"],
        },
        always="dest",
    ),
    Subject(
        "ansible.posix.authorized_key",
        folder_with(KEY_LINES, f=MOSTLY_FILES),
        {
            "user": ["root", "nobody"], "path": ["$CASE/@@/f", "@@/f", "$CASE/@@/new/f"], "comment": ["new é", ""],
            "key": [*KEY_LINES[:3], "\n".join(KEYS), "junk"], "key_options": ["no-pty", 'from="a,b",no-pty', 'command="a b"'],
        },
        always="path",
    ),
    Subject(
        "known_hosts",
        folder_with(HOST_LINES, f=MOSTLY_FILES),
        {"path": spellings("f"), "name": ["one", "one", "two", "ONE"], "key": [*HOST_LINES[:3], f"one {KEYS[1]}\n"], "hash_host": [False]},
        always="path",
        usually="key",
    ),
]  # fmt: skip
