# Runs the cached agent, or asks for it first. One command does it all, so a warm start costs
# no round trip of its own.
#
# The lines are joined into one, which must pass through any login shell and through "sudo -i".
# So each statement ends in a semicolon, variables are written in braces, and there are no
# single quotes, backslashes or exclamation marks. Busybox's tools are enough.
#
# The controller sets m (the mark), fresh (non-empty to distrust the cache), skip (places that
# failed), installed (the folder for an administrator's copy) and visit (where no cache may stay,
# the flag with which an agent removes its folder). It defines run() to start an agent, and known()
# to give the hash for a platform.
# The arguments are the places to try.

# Each part of an upload follows a line with its size and what is left. The controller sends the
# next only when asked, so a head that reads ahead loses nothing.
parts() { while read -r k left && head -c "${k}" && [ "${left}" -gt 0 ]; do echo "${m}:more" >&3; done; };

# Linux tells its architecture from 6.1 on, which saves a process.
if [ -r /proc/sys/kernel/arch ] && read -r p </proc/sys/kernel/arch; then p="Linux ${p}"; else p=$(uname -sm); fi;
h=$(known "${p}");
if [ -z "${h}" ]; then echo "${m}:which ${p}"; read -r h || exit 1; fi;
if [ -z "${fresh}" ] && [ -x "${installed}/agent-${h}" ]; then
	echo "${m}:cached ${p}";
	run "${installed}/agent-${h}";
fi;
n=0;
for b in "${@}"; do
	n=$((n + 1));
	case " ${skip} " in *" ${n} "*) continue ;; esac;
	# Nobody else may be able to replace the cache, so root never runs another user's copy.
	[ -d "${b}" ] && { [ -O "${b}" ] || [ -k "${b}" ]; } || continue;
	if [ -n "${visit}" ]; then d="${b}/.${m}"; elif [ "${b}" = "${HOME}" ]; then d="${b}/.gplay"; else d="${b}/.gplay-$(id -u)"; fi;
	[ -d "${d}" ] || mkdir -m 700 "${d}" 2>/dev/null;
	[ -d "${d}" ] && [ -O "${d}" ] || continue;
	[ -L "${d}" ] && continue;
	a="${d}/agent-${h}";
	if [ -z "${fresh}" ] && [ -x "${a}" ] && [ -O "${a}" ]; then
		echo "${m}:cached ${p}";
		run "${a}";
	fi;

	# Only writing and running a file shows whether there is room, and whether the mount allows that.
	t="${d}/upload-${m}";
	clean() { rm -f "${t}"; };
	drop() { clean; [ -z "${visit}" ] || rmdir "${d}"; };
	trap "drop; exit 1" HUP INT TERM PIPE;
	{ chmod 700 "${d}" && echo : >"${t}" && chmod 700 "${t}" && "${t}" && clean; } 2>/dev/null || { drop; continue; };
	has=cat;
	for z in gzip zstd; do command -v "${z}" >/dev/null 2>&1 && has="${has},${z}"; done;
	echo "${m}:send ${n} ${has} ${p}";
	read -r size z || { drop; exit 1; };
	# The rename makes uploads that meet harmless to each other. The file is a new one, since ext4
	# flushes one that was truncated.
	{ parts | ${z} >"${t}"; } 3>&1 && [ $(wc -c <"${t}") -eq "${size}" ] && chmod 700 "${t}" && mv -f "${t}" "${a}" || { drop; exit 1; };
	find "${d}" -type f -mtime +14 -exec rm -f {} + 2>/dev/null;
	trap - HUP INT TERM PIPE;
	run "${a}" "${visit}";
done;
if [ -e /run/fapolicyd.pid ]; then echo "${m}:denied ${h}"; else echo "${m}:nowhere"; fi;
