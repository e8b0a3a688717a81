# shellcheck shell=bash disable=SC2154
# The lab's virtual host: Debian's cloud kernel under qemu, with SELinux. "hosts" sources this.

virtual_packages="linux-image-cloud-amd64 udev e2fsprogs python3 python3-apt python3-selinux python3-semanage
  selinux-policy-default policycoreutils attr acl tzdata util-linux-extra"

build_virtual() (
  exec 9>"$cache/virtual.lock" && flock 9
  local dir=$cache/virtual r=$cache/virtual/root
  [ "$(cat "$dir/wanted" 2>/dev/null)" != "$virtual_packages" ] || exit 0
  say "making the virtual host's disk (log: $cache/virtual.log)"
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends --no-upgrade \
    e2fsprogs qemu-system-x86 qemu-utils >/dev/null
  rm -rf "$dir"
  mkdir -p "$dir/debs/partial"
  cp -a "$cache/debootstrap" "$r"
  configure_rootfs "$r"
  apt-get install -qq -y --download-only --no-install-recommends -o Dir::State::status="$r/var/lib/dpkg/status" \
    -o Dir::Cache::archives="$dir/debs" -o APT::Sandbox::User=root $virtual_packages >/dev/null
  (cd "$dir/debs" && rm -rf partial lock && index_repository)
  unshare --mount --net sh -ec 'mount --bind "$1/debs" "$1/root/srv/apt"
    mount -t proc proc "$1/root/proc"
    chroot "$1/root" env -i PATH=/usr/sbin:/usr/bin DEBIAN_FRONTEND=noninteractive \
      sh -c "apt-get update && apt-get install -y $2"' - "$dir" "$(echo $virtual_packages)" >"$cache/virtual.log" 2>&1

  # The disk is shared by every lab, so its keys are made here, and never leave this machine.
  cp -a "$cache/apt/." "$r/srv/apt"
  ssh-keygen -q -t ed25519 -N '' -C lab -f "$dir/key"
  ssh-keygen -q -t ed25519 -N '' -C '' -f "$r/etc/ssh/ssh_host_ed25519_key"
  cp "$r/etc/ssh/ssh_host_ed25519_key.pub" "$dir/host_key.pub"
  install -d -m 700 -o 1000 -g 1000 "$r/home/lab/.ssh"
  install -m 600 -o 1000 -g 1000 "$dir/key.pub" "$r/home/lab/.ssh/authorized_keys"
  echo node1 >"$r/etc/hostname"
  printf '127.0.0.1 localhost\n10.0.2.15 node1\n' >"$r/etc/hosts"
  echo '/dev/vda / ext4 defaults 0 1' >"$r/etc/fstab"
  printf '[Match]\nName=e*\n[Network]\nAddress=10.0.2.15/24\nGateway=10.0.2.2\n' >"$r/etc/systemd/network/lab.network"
  systemctl --quiet --root="$r" unmask systemd-modules-load.service
  systemctl --quiet --root="$r" enable systemd-networkd.service
  unshare --mount sh -ec 'mount -t proc proc "$1/proc"
    chroot "$1" setfiles -F -e /proc /etc/selinux/default/contexts/files/file_contexts /' - "$r" >>"$cache/virtual.log" 2>&1
  cp "$r"/boot/vmlinuz-* "$dir/kernel"
  cp "$r"/boot/initrd.img-* "$dir/initrd"
  mke2fs -q -t ext4 -d "$r" "$dir/disk" 4G
  rm -rf "$r" "$dir/debs"
  echo "$virtual_packages" >"$dir/wanted"
)

# The host's address is the lab bridge's own, and qemu passes its SSH port on. It has no other way in or out.
start_virtual() {
  local dir=$cache/virtual
  cp "$dir/key" "$dir/key.pub" "$lab"
  mkdir "$lab/node1"
  echo "node1,$net.11 $(cat "$dir/host_key.pub")" >"$lab/known_hosts"
  ip -n "$id" addr add "$net.11/32" dev br0
  qemu-img create -q -f qcow2 -F raw -b "$dir/disk" "$lab/node1/disk"
  in_lab qemu-system-x86_64 -accel tcg -m 2048 -display none -monitor none -daemonize \
    -serial "file:$lab/node1/boot.log" -kernel "$dir/kernel" -initrd "$dir/initrd" \
    -append 'root=/dev/vda rw console=ttyS0 quiet security=selinux mitigations=off' \
    -drive "file=$lab/node1/disk,if=virtio,cache=unsafe" -device virtio-rng-pci \
    -nic "user,model=virtio-net-pci,restrict=on,hostfwd=tcp:$net.11:22-10.0.2.15:22"
}
