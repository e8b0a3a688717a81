"""ansible.cfg, as people write it."""
from __future__ import annotations

from .dice import Dice
from .project import Data, Lines, Project

SWITCHES = (
    "any_errors_fatal", "display_ok_hosts", "display_skipped_hosts", "error_on_missing_handler", "force_handlers",
    "inject_facts_as_vars", "jinja2_native", "private_role_vars",
)
# For each key: its name in the config lookup, and some values.
SHOWN = {
    "timeout": ("DEFAULT_TIMEOUT", ("17", "'17'", "1_7")),
    "hash_behaviour": ("DEFAULT_HASH_BEHAVIOUR", ("merge", "'merge'", "replace")),
    "remote_user": ("DEFAULT_REMOTE_USER", ("me", '"me"', "100%", "a;b", "a # b")),
    "gathering": ("DEFAULT_GATHERING", ("explicit", "smart")),
}


def add_settings(dice: Dice, project: Project) -> Data:
    """Returns a task that shows the settings."""
    settings = {key: dice.pick(*SHOWN[key][1]) for key in dice.some(list(SHOWN), 2, 3)}
    shown = " ".join(f"{{{{ lookup('config', '{SHOWN[key][0]}') }}}}" for key in settings)
    for key in dice.some(SWITCHES, 1, 3):
        settings[key] = dice.pick("True", "yes", "1", "on", "False", "no", '"True"', "True # a note")
    sections: dict[str, list[str]] = {"defaults": [], "DEFAULT": []}
    for key, setting in settings.items():
        line = dice.pick(key, key, key.title()) + dice.pick("=", " = ", ": ") + setting
        sections["DEFAULT" if dice.chance(0.25) else "defaults"].append(line + dice.pick("", "", " ; a note"))
    lines = project.files["ansible.cfg"] = Lines(["# settings"])
    for section, entries in sections.items():
        lines += [f"[{section}]" + dice.pick("", " ; a note"), *entries]
    project.options.append(["--forks", "1"])  # as the warm Ansible has
    return {"name": "settings", "debug": {"msg": shown}}
