# Compiling a locale takes seconds, so two stubs keep a list of names in its place.

need locales tzdata
stub locale-gen <<'END'
sed -nE 's/^([^# ]+) .*/\1/p' /etc/locale.gen | sed 's/UTF-8/utf8/; s/ISO-8859-/iso8859/' >/run/compiled-locales
END
stub locale <<'END'
printf '%s\n' C C.utf8 POSIX; cat /run/compiled-locales
END
