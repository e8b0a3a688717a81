"""Variables, and the templates and conditions that read them."""
from __future__ import annotations

from typing import Any

from .dice import Dice
from .project import Data

# Any level may define these. One is built only from those after it, so that none is circular.
NAMES = ("va", "vb", "vc")
RESULTS = ("ra", "rb")
HOSTS = ("h1", "h2", "h3")
TAGS = ("ta", "tb", "tc", "always", "never")
# Every play has these.
CONSTANTS = {"word": "w", "is_on": True, "is_off": False, "pair": ["p", "q"]}
MAGIC = (
    "ansible_play_hosts", "ansible_play_batch", "ansible_play_hosts_all", "group_names", "groups.all",
    "role_name", "role_path", "ansible_role_name", "ansible_parent_role_names", "ansible_play_role_names",
    "ansible_check_mode", "ansible_diff_mode", "ansible_play_name", "ansible_limit", "ansible_loop_var",
    "playbook_dir", "inventory_dir", "inventory_file", "inventory_hostname_short", "ansible_search_path",
    "ansible_failed_task.name", "ansible_failed_result.failed", "ansible_facts.va", "ansible_host",
    "groups.ga", "groups.ungrouped", "ansible_loop.index", "place",
)
# Ansible's own notes, and those that hold the wording of a failure.
UNCOMPARED_FIELDS = "_ansible|deprecations|msg|warnings"
MAPPING_READERS = (
    "table", "table | dict2items", "table | list", "table.keys() | list", "table | join(',')",
    "table | dict2items | map(attribute='key') | join(',')", "table | dictsort | map('first') | list",
    "table | combine({'z': 1})", "table.values() | list", "table | first",
)


def scalar(dice: Dice, name: str, level: str) -> Any:
    """A value for a variable, which mostly names the level that defines it."""
    later = NAMES[NAMES.index(name) + 1 :]
    if dice.uses("templated variables", 0.4):
        inner = dice.pick("inventory_hostname", "word", *(f"{other} | default('-')" for other in later))
        return dice.pick(f"{level} {{{{ {inner} }}}}", f"{{{{ {inner} }}}}")
    if later and dice.uses("undefined", 0.08):
        return f"{level} {{{{ {dice.pick(*later)} }}}}"
    if dice.uses("typed variables", 0.3):
        return dice.pick(0, 7, 1.5, True, False, "yes", "no", "", "010", [level], {"k": level}, "[1]")
    return level


def definitions(dice: Dice, level: str) -> Data:
    variables = {name: scalar(dice, name, level) for name in dice.some(NAMES, 1, 2)}
    if dice.uses("mappings", 0.6):
        key = dice.pick("k", level, "{{ word }}", "k-{{ inventory_hostname }}")
        variables["table"] = {key: dice.pick(level, "{{ word }}", {level: 1}, [level])}
    return variables


def probe(dice: Dice, others: bool = False) -> str:
    """An expression that shows some state. `others` allows reading hosts that the task does not change."""
    kinds = {"variable": 5.0, "loop": 1.0}
    kinds |= {kind: 3 for kind in ("magic", "mappings", "register") if dice.has(kind)}
    if others and dice.has("hostvars"):
        kinds["hostvars"] = 3
    match dice.weighted(kinds):
        case "magic":
            subject = dice.pick(*MAGIC)
        case "mappings":
            return f"({dice.pick(*MAPPING_READERS)}) if table is defined else '-'"
        case "register":
            result = dice.pick(*RESULTS)
            if dice.chance(0.3):
                return f"{result} | default({{}}) | list | reject('match', '{UNCOMPARED_FIELDS}') | sort"
            subject = result + dice.pick(
                ".changed", ".failed", ".skipped", ".attempts", ".ansible_facts.va", ".results[0].item",
                ".results[-1].changed", ".skip_reason", ".false_condition", ".stdout", ".rc",
            )
        case "hostvars":
            subject = f"hostvars[{dice.pick(*HOSTS, 'localhost')!r}].{dice.pick(*NAMES, 'ra.changed')}"
        case "loop":
            subject = dice.pick("item", "outer", "item.key")
        case _:
            subject = dice.pick(*NAMES)
    return subject if dice.uses("undefined", 0.08) else f"{subject} | default('-')"


def text(dice: Dice, others: bool = False) -> str:
    if dice.uses("statements", 0.2):
        return dice.pick(
            "{% raw %}{{% endraw %}{{ word }}{% raw %}}{% endraw %}",
            "{% for x in pair %}{{ x }} {% endfor %}",
            "{% if is_on %}on{% else %}off{% endif %}",
            "a{# a note #}b",
            "{{ {'a': {'b': word} }.a.b }}",
        )
    return " ".join(f"{{{{ {probe(dice, others)} }}}}" for _ in range(dice.between(1, 3)))


def condition(dice: Dice) -> Any:
    if dice.chance(0.15):
        return [one_condition(dice), one_condition(dice)]
    return one_condition(dice)


def one_condition(dice: Dice) -> Any:
    if dice.uses("undefined", 0.06):
        return dice.pick("nowhere", "nowhere is true", "nowhere == 1", "nowhere is string", "word")
    if dice.uses("register", 0.25):
        return f"{dice.pick(*RESULTS)} | default({{}}) is {dice.pick('changed', 'not failed', 'not skipped')}"
    host = dice.pick(*HOSTS[:2])
    return dice.pick(
        f"inventory_hostname == '{host}'", f"inventory_hostname != '{host}'", f"inventory_hostname != '{host}'",
        f"{dice.pick(*NAMES)} is {dice.pick('defined', 'not defined')}", "item | default('') != 'p'",
        "is_on", "is_off", True, False, "not ansible_check_mode",
    )


def switch(dice: Dice) -> Any:
    """A keyword's boolean, in the ways that people write one."""
    if dice.uses("templated keywords", 0.5):
        return dice.pick(
            "{{ is_on }}", "{{ is_off }}", "{{ 'no' }}", "{{ 'yes' }}", "{{ is_off | bool }}", "yes", "no",
            "{{ inventory_hostname == 'h1' }}",
        )
    return dice.chance(0.8)


def tags(dice: Dice) -> Any:
    chosen = dice.some(TAGS, 1, 2)
    return dice.pick(chosen, ",".join(chosen))
