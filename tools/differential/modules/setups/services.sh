# Services that come and go by themselves would differ from one look to the next.

systemctl stop systemd-hostnamed systemd-timedated systemd-tmpfiles-clean.timer
loginctl enable-linger lab
