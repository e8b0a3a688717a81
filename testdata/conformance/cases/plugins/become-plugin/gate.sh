printf %s "$1" >&2
read -r word
[ "$word" = sesame ] || { echo "the gate stays shut" >&2; exit 1; }
export GATE="$2 $3"
shift 3
exec "$@"
