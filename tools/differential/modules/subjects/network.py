"""Modules that fetch. They reach only the case's own server, and a repository in the scenario's folder."""
from __future__ import annotations

import hashlib
from random import Random

from ..helpers.web_server import PAGES, TEXT
from ..scenario import Subject
from .states import ANYTHING, ATTRIBUTES, MOSTLY_FILES, PATHS, folder_with, spellings

ADDRESSES = [f"http://127.0.0.1:$PORT{page}" for page in [*PAGES, "/private", "/none", "/text?a=b", "/echo?q=a%20b"]]
REQUEST = {
    **ATTRIBUTES, "dest": PATHS, "headers": [{"X-Note": 5}, {"content-type": "text/plain"}, {"Cookie": "k=v"}],
    "http_agent": ["agent/1"], "timeout": [20], "unredirected_headers": [["X-Note"]], "url_username": ["me"],
    "url_password": ["pass:word"],
}  # fmt: skip
NEEDS_TLS = "ca_path ciphers client_cert client_key use_gssapi"
ORIGIN = """export GIT_{AUTHOR,COMMITTER}_{NAME=t,EMAIL=t@example.test,DATE=2020-01-01T00:00:00Z}
git init -q -b main @@/o.git
(cd @@/o.git || exit; c() { echo $1 >f; git add f; git commit -qm $1; }
c one; git tag -a -m v1 v1; c two; git tag light; git checkout -qb next; c three; git checkout -q main; c four)"""


def earlier_clone(dice: Random) -> list[str]:
    if dice.random() < 0.3:
        return []
    clone = f"git clone -q {dice.choice(['', '', '--depth 1', '-b next', '-b v1'])} file://$PWD/@@/o.git @@/f"
    later = ["git -C @@/f reset -q --hard HEAD~", "echo edited >@@/f/f", "echo new >@@/f/untracked"]
    return [clone, *(step for step in later if dice.random() < 0.25)]


SUBJECTS = [
    Subject(
        "uri",
        folder_with(f=ANYTHING, g="file"),
        {
            **REQUEST, "url": ADDRESSES + ["http://127.0.0.1:$PORT/echo"] * 10, "method": ["GET", "POST", "put", "DELETE", "HEAD", "PATCH"],
            "body": ["a=é", {"b": [1, True], "a": None}, [["k", "v w"]], "", 5, '{"a": 1}', {"k": 1.5, "é": False}, '{"a":"{{ 1 + 1 }}"}'],
            "body_format": ["json", "form-urlencoded", "raw"], "status_code": [[200, 302], "200,404", 500, [204, 304]],
            "src": ["$CASE/@@/g", "@@/g"], "creates": ["@@/f"], "removes": ["@@/f"],
            "follow_redirects": ["all", "none", "safe", "urllib2"],
        },
        usually="method body|return_content body_format|status_code",
        never=f"{NEEDS_TLS} unix_socket",
        needs_server=True,
    ),
    Subject(
        "get_url",
        folder_with(f=ANYTHING),
        {
            **REQUEST, "url": ADDRESSES + ["http://127.0.0.1:$PORT/text"] * 6, "tmp_dest": ["$CASE/@@/sub"],
            "checksum": [f"sha256:{hashlib.sha256(TEXT).hexdigest()}", f"md5:{hashlib.md5(TEXT).hexdigest().upper()}", "sha1"],
        },
        never=NEEDS_TLS,
        unstable="src",
        needs_server=True,
    ),
    Subject(
        "wait_for",
        folder_with(f=MOSTLY_FILES),
        {
            "path": spellings("f"), "timeout": [1], "delay": [0], "sleep": [1], "connect_timeout": [1], "msg": ["late"],
            "search_regex": ["a=(\\d)", "(?P<k>\\w+)=", "^b", "ü"], "state": ["present", "started", "absent"],
        },
        always="path timeout",
        never="host port exclude_hosts active_connection_states",
    ),
    Subject(
        "git",
        earlier_clone,
        {
            "repo": ["file://$CASE/@@/o.git", "file://$CASE/@@/o.git", "file://$CASE/@@/o.git/", "$CASE/@@/o.git"],
            "dest": ["@@/f", "$CASE/@@/f"], "version": ["HEAD", "main", "next", "v1", "light", "nowhere"], "depth": [1, 2],
            "remote": ["origin", "up"], "refspec": ["+refs/heads/next:refs/remotes/origin/next"], "umask": ["077", 0o27],
            "archive": ["$CASE/@@/a.tar"], "archive_prefix": ["p/"], "executable": ["/usr/bin/git"], "reference": ["$CASE/@@/o.git"],
            "separate_git_dir": ["$CASE/@@/apart.git"],
        },
        usually="version",
        never="key_file ssh_opts accept_hostkey accept_newhostkey gpg_allowlist gpg_whitelist verify_commit",
        unstable="diff",
        reset=ORIGIN,
        show="[ -e @@/f/.git ] && cd @@/f && git rev-parse HEAD --abbrev-ref HEAD && git rev-list --count HEAD",
    ),
]  # fmt: skip
