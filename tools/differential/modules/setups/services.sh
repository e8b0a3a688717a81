# Services that come and go by themselves would differ from one look to the next.

systemctl stop systemd-hostnamed systemd-timedated systemd-tmpfiles-clean.timer
loginctl enable-linger lab
timeout 120 sh -c 'while systemctl list-jobs --no-legend | grep .; do sleep 0.2; done' # the login's own units
