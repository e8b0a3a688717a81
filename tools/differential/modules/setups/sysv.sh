# The tools take the host for one that did not boot with systemd, and so go to the scripts themselves.

blank /run/systemd
