# Runs the cached agent, or asks for it first. One command does it all, so a warm start costs
# no round trip of its own.
#
# The lines are joined into one, which must pass through any login shell and through "sudo -i".
# So each statement ends in a semicolon, variables are written in braces, and there are no
# single quotes, backslashes or exclamation marks. Busybox's tools are enough.
#
# The controller sets m (the mark), fresh (non-empty to distrust the cache) and skip (places that
# failed). It defines run() to start an agent, and known() to give the hash for a platform.
# The arguments are the places to try.

p=$(uname -sm);
h=$(known "${p}");
if [ -z "${h}" ]; then echo "${m}:which ${p}"; read -r h || exit 1; fi;
n=0;
for b in "${@}"; do
	n=$((n + 1));
	case " ${skip} " in *" ${n} "*) continue ;; esac;
	# Nobody else may be able to replace the cache, so root never runs another user's copy.
	[ -d "${b}" ] && { [ -O "${b}" ] || [ -k "${b}" ]; } || continue;
	if [ "${b}" = "${HOME}" ]; then d="${b}/.gplay"; else d="${b}/.gplay-$(id -u)"; fi;
	[ -d "${d}" ] || mkdir -m 700 "${d}" 2>/dev/null;
	[ -d "${d}" ] && [ -O "${d}" ] || continue;
	[ -L "${d}" ] && continue;
	a="${d}/agent-${h}";
	if [ -z "${fresh}" ] && [ -x "${a}" ] && [ -O "${a}" ]; then
		echo "${m}:cached ${p}";
		run "${a}";
	fi;

	# Only running a file shows whether the mount allows that.
	t="${d}/upload-${m}";
	clean() { rm -f "${t}"; };
	trap "clean; exit 1" HUP INT TERM PIPE;
	{ chmod 700 "${d}" && echo : >"${t}" && chmod 700 "${t}" && "${t}"; } 2>/dev/null || { clean; continue; };
	if command -v gzip >/dev/null 2>&1; then z="gzip -dc"; else z="cat"; fi;
	echo "${m}:send ${n} ${z%% *} ${p}";
	read -r sent size || { clean; exit 1; };
	# The rename makes uploads that meet harmless to each other.
	head -c "${sent}" | ${z} >"${t}" && [ $(wc -c <"${t}") -eq "${size}" ] && mv -f "${t}" "${a}" || { clean; exit 1; };
	find "${d}" -type f -mtime +14 -exec rm -f {} + 2>/dev/null;
	trap - HUP INT TERM PIPE;
	run "${a}";
done;
echo "${m}:nowhere";
