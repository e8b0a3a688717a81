"""Sets Ansible up as a library, when a plugin first needs it."""

from __future__ import annotations

import importlib
import sys
import types

from . import channel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

settings: dict[str, Any] = {}
loaded = False
added_folders: dict[str, list[str]] = {}


def configure(setup: dict[str, Any]) -> None:
    settings.update(setup)
    # A fetched ansible-core must not hide the collections and libraries of an installed one.
    sys.path += [site for site in settings["sites"] if site.endswith("-packages") and site not in sys.path]
    if not settings["installed"]:
        sys.path += settings["collections"]
        offer_errors()


def offer_errors() -> None:
    """Stands in for ansible.errors, which is all that many filters import of Ansible."""
    package, errors = types.ModuleType("ansible"), types.ModuleType("ansible.errors")
    base = type("AnsibleError", (Exception,), {"__module__": errors.__name__})
    for name in ("AnsibleFilterError", "AnsibleFilterTypeError", "AnsibleUndefinedVariable"):
        setattr(errors, name, type(name, (base,), {"__module__": errors.__name__}))
    vars(errors).update(AnsibleError=base)
    vars(package).update(__path__=[], errors=errors)
    sys.modules.update({"ansible": package, "ansible.errors": errors})


def load() -> None:
    global loaded
    if loaded:
        return
    from ansible.plugins import loader
    from ansible.utils.display import Display

    if hasattr(loader, "init_plugin_loader"):  # before 2.15 the import has done it
        loader.init_plugin_loader(settings["collections"])
    else:
        from ansible.utils.collection_loader import AnsibleCollectionConfig

        AnsibleCollectionConfig.playbook_paths = settings["collections"]
    Display().verbosity = settings["verbosity"]
    Display.warning = warn
    Display.deprecated = Display._deprecated = deprecated
    lend_vault()
    for name in ("ansible.plugins.action", "ansible.plugins.lookup", "ansible.template"):
        importlib.import_module(name)
    loaded = True


def warn(display: object, msg: object, *args: object, **kwargs: object) -> None:
    if channel.is_open():
        channel.callback("warn", message=str(msg))


def deprecated(display: object, *args: object, **kwargs: object) -> None:
    """Drops notices that are meant for a plugin's author. gplay itself reports deprecated names."""


def lend_vault() -> None:
    """Has gplay open vaults, so that its passwords stay out of this process."""
    from ansible.parsing import vault

    stand_in = vault.VaultSecret(b"held by gplay")
    settings["secrets"] = [("default", stand_in)]
    decrypt = vault.VaultLib.decrypt_and_get_vault_id

    def borrow(self: Any, vaulttext: Any, *args: Any, **kwargs: Any) -> Any:
        if not any(secret.bytes == stand_in.bytes for _, secret in self.secrets or ()):
            return decrypt(self, vaulttext, *args, **kwargs)
        text = vaulttext.decode() if isinstance(vaulttext, bytes) else str(vaulttext)
        return channel.callback("decrypt", vault=text), "default", stand_in

    vault.VaultLib.decrypt_and_get_vault_id = borrow
    if hasattr(vault, "VaultSecretsContext"):
        vault.VaultSecretsContext.initialize(vault.VaultSecretsContext(settings["secrets"]))


def plugin_loaders(folders: dict[str, list[str]]) -> Any:
    """Returns ansible.plugins.loader, with the project's folders added."""
    load()
    from ansible.plugins import loader

    for kind, paths in folders.items():
        if added_folders.get(kind) != paths:
            added_folders[kind] = paths
            for path in paths:
                getattr(loader, ("module" if kind == "modules" else kind) + "_loader").add_directory(path)
    return loader


def plugin(kind: str, name: str, folders: dict[str, list[str]], **how: object) -> Any:
    loaded = getattr(plugin_loaders(folders), kind + "_loader").get(name, **how)
    if loaded is None:
        raise LookupError(f"Ansible could not load {name}")
    return loaded


def data_loader(base_dir: str) -> Any:
    from ansible.parsing.dataloader import DataLoader

    loader = DataLoader()
    loader.set_basedir(base_dir)
    loader.set_vault_secrets(settings["secrets"])
    return loader
