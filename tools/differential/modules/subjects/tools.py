"""Modules that drive pip, Subversion and Helm, which run on lab hosts alone."""
from __future__ import annotations

from typing import Any

from ..scenario import Subject
from .states import some_of

TOOL_OUTPUT = "cmd command stdout stdout_lines stderr stderr_lines"
SITE = "/usr/local/lib/python3.11/dist-packages"
TRUNK, CHARTS = "file:///srv/svn/trunk", "http://127.0.0.1:8000/charts"
SECRETS = "curl -ksH 'Authorization: Bearer sesame' https://127.0.0.1:6443/api/v1/namespaces/default/secrets"
CONNECTION: dict[str, list[Any]] = {
    "api_key": ["sesame"], "binary_path": ["/usr/local/bin/helm"], "ca_cert": ["/run/api/apiserver.crt"], "context": ["lab"],
    "host": ["https://127.0.0.1:6443"], "kubeconfig": ["/srv/charts/kubeconfig"],
}  # fmt: skip

SUBJECTS = [
    Subject(
        "pip", some_of(f"cp -r /srv/wheels/toy-1.0.dist-info {SITE}"),
        {
            "name": ["toy", "toy", "Toy==2.0", "toy>1.0,<3", ["toy"], "no-such-package", "/srv/wheels/toy-2.0-py3-none-any.whl"], "version": ["1.0", "2.0"],
            "requirements": ["/srv/wheels/requirements.txt"], "chdir": ["/srv"], "executable": ["pip3"], "extra_args": ["--no-deps"], "umask": ["027"],
            "virtualenv": ["/srv/env"], "virtualenv_command": ["virtualenv"], "virtualenv_python": ["python3"], "break_system_packages": [True] * 7 + [False],
        },
        always="break_system_packages", usually="name|name|name|requirements state", unstable=TOOL_OUTPUT, reset=f"rm -rf {SITE}/* /srv/env",
        show=f"stat -c '%n %a' {SITE}/* /srv/env /srv/env/lib/*/*/toy*", on_host=True, setup="wheels",
    ),
    Subject(
        "subversion", some_of(f"svn checkout -r1 {TRUNK} /srv/copy", "mkdir /srv/copy; echo mine >/srv/copy/one"),
        {
            "repo": [TRUNK, TRUNK, TRUNK, "file:///srv/svn/branch", "file:///srv/none"], "dest": ["/srv/copy"], "revision": ["1", 2, "HEAD"],
            "executable": ["/usr/bin/svn"], "username": ["ann"], "password": ["sesame"],
        },
        usually="dest", reset="rm -rf /srv/copy", show="grep . /srv/copy/*; svnversion /srv/copy", on_host=True, setup="subversion",
    ),
    Subject(
        "kubernetes.core.helm_repository", some_of(f"helm repo add toys {CHARTS}", f"helm repo add other {CHARTS}/"),
        {**CONNECTION, "repo_name": ["toys", "other"], "repo_url": [CHARTS, CHARTS, CHARTS + "/", CHARTS + "/none"], "repo_username": ["ann"], "repo_password": ["secret"]},
        usually="repo_url repo_state", unstable="command", reset="rm -rf ~/.config/helm", show="grep -v generated ~/.config/helm/repositories.yaml",
        on_host=True, setup="helm",
    ),
    Subject(
        "kubernetes.core.helm", some_of("helm install demo /srv/charts/toy-1.0.0.tgz", "helm upgrade demo /srv/charts/toy --set colour=blue"),
        {
            **CONNECTION, "release_name": ["demo"], "release_namespace": ["default"], "chart_repo_url": [CHARTS], "chart_version": ["1.0.0"],
            "chart_ref": ["/srv/charts/toy", "/srv/charts/toy-1.0.0.tgz", f"{CHARTS}/toy-2.0.0.tgz", "toys/toy", "toys/toy", "toy"], "history_max": [1],
            "release_values": [{"colour": "blue"}, {"size": {"n": 1}}, {}], "values_files": [["/srv/charts/green.yml"]], "post_renderer": ["/bin/cat"],
            "set_values": [[{"value": "colour=blue"}], [{"value": "n=1", "value_type": "string"}]], "timeout": ["30s"], "wait_timeout": ["30s"],
            "release_state": ["present", "present", "absent"],
        },
        usually="chart_ref release_state|release_values", unstable=f"{TOOL_OUTPUT} updated",
        reset=f"{SECRETS} -X DELETE; [ -e ~/.cache/helm/repository/toys-index.yaml ] || helm repo add toys {CHARTS}",
        show=f"{SECRETS} | grep -E '(status|version).: [^{{]'; helm get notes demo", on_host=True, setup="helm",
    ),
]  # fmt: skip
