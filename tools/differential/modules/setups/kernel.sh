# A stand-in for a kernel with modules and SELinux: plain files in /proc and /sys, and stubs that edit them.
# The virtual host's twins try the real one.

blank /run/proc /usr/lib/modules /etc/{modules-load.d,modprobe.d,selinux} /var/lib/selinux
mount --rbind /proc /run/proc
blank /proc /sys/fs
ln -s /run/proc/[a-z]* /proc
rm -f /proc/modules
mkdir -p "/lib/modules/$(uname -r)" /etc/selinux/{targeted,mls}/policy /var/lib/selinux/targeted/active
echo kernel/fs/built-in.ko >"/lib/modules/$(uname -r)/modules.builtin"
echo 'old_name demo_on' >/etc/selinux/targeted/booleans.subs_dist

stub modprobe <<'END'
while case $1 in -n) dry=1;; -r) remove=1;; --) ;; *) false;; esac; do shift; done
name=$(echo "$1" | tr - _); shift
case " $* " in *" -n "*) dry=1;; esac
case $name$remove in demo | demo1 | two_words | two_words1 | busy | built_in | alias) ;; *) echo refused >&2; exit 1;; esac
[ "$dry" ] || case $name$remove in
  *1) sed -i "/^$name /d" /proc/modules;;
  demo | two_words | busy) echo "$name 0 $*" >>/proc/modules;;
esac
END
stub grubby <<'END'
case $* in
  --info*) echo "args=\"$(cat /run/kernel-args)\"";;
  *--remove-args*) echo quiet >/run/kernel-args;;
  *) echo quiet selinux=0 >/run/kernel-args;;
esac
END
stub setsebool <<'END'
while case $1 in -P) keep=1;; -N) ;; *) false;; esac; do shift; done
stored=/var/lib/selinux/targeted/active/booleans.local
grep -q "^$1=" $stored || exit 1
[ ! "$keep" ] || sed -i "s/^$1=.*/$1=$2/" $stored
[ ! -d /sys/fs/selinux ] || printf '%s %s' "$2" "$2" >"/sys/fs/selinux/booleans/$1"
END

# Ansible's modules go through Python's bindings.
export PYTHONPATH=$HOME/stubs
cat >../stubs/selinux.py <<'END'
import re
from pathlib import Path
KERNEL = Path("/sys/fs/selinux")
def is_selinux_enabled(): return int(KERNEL.exists())
def security_getenforce(): return int((KERNEL / "enforce").read_text())
def security_setenforce(on): (KERNEL / "enforce").write_text(str(on))
def selinux_getpolicytype(): return 0, (re.findall(r"(?m)^SELINUXTYPE=(\w+)", Path("/etc/selinux/config").read_text()) or ["targeted"])[0]
def selinux_boolean_sub(name): return {"old_name": "demo_on"}.get(name, name)
def security_get_boolean_active(name): return int((KERNEL / "booleans" / name).read_text()[0])
def security_set_boolean(name, on): (KERNEL / "booleans" / name).write_text(f"{on} {on}"); return 0
def security_commit_booleans(): return 0
END
cat >../stubs/semanage.py <<'END'
import subprocess
from pathlib import Path
pending = {}
def stored(): return dict(line.split("=") for line in Path("/var/lib/selinux/targeted/active/booleans.local").read_text().split())
def semanage_handle_create(): return object()
def semanage_is_managed(handle): return 1
def semanage_bool_create(handle): return 0, {}
def semanage_bool_set_name(handle, boolean, name): boolean["name"] = name; return 0
def semanage_bool_key_extract(handle, boolean): return 0, boolean["name"]
def semanage_bool_exists(handle, name): return 0, name in stored()
def semanage_bool_query(handle, name): return 0, {"value": int(stored()[name])}
def semanage_bool_get_value(boolean): return boolean["value"]
def semanage_bool_set_value(boolean, on): boolean["value"] = on
def semanage_bool_modify_local(handle, name, boolean): pending[name] = boolean["value"]; return 0
def semanage_commit(handle): return -sum(subprocess.call(["setsebool", "-P", name, str(on)]) for name, on in pending.items())
def __getattr__(name):
    if not name.startswith("semanage_"): raise AttributeError(name)
    return lambda *_: 0
END
