# The programs, files and images that Kubespray downloads in the lab. Sourced by "kubespray".

kube=1.34.3 containerd=2.2.1 crictl=1.34.0      # Kubespray 2.30.0's defaults
etcd=3.5.36 runc=1.1.5 cni=1.3.0 coredns=1.8.4 # the nearest that the registries have
kube_versions="1.33.4 $kube"                   # one to upgrade from, and the default

# Named after this recipe, so that a change to it makes a new mirror.
mirror=$cache/mirrors/$(cksum <"${BASH_SOURCE[0]}" | cut -d' ' -f1)

# ---------------------------------------------------------------- programs

# go_tool NAME PACKAGE@VERSION: build a released Go tool as $cache/bin/NAME. A scratch
# module is used because "go install" refuses modules that have replace directives.
go_tool() {
  [ ! -x "$cache/bin/$1" ] || return 0
  say "building $2"
  mkdir -p "$cache/bin" "$scratch/go-$1"
  (
    cd "$scratch/go-$1"
    export CGO_ENABLED=0 GOWORK=off
    go mod init scratch && go get "$2" &&
      go build -trimpath -gcflags=all=-dwarf=false -ldflags='-s -w' -o "$cache/bin/$1" "${2%@*}"
  ) >"$cache/go.log" 2>&1 || die "failed; see $cache/go.log"
}

# conda_tools FOLDER PACKAGE...: install packages from conda-forge in $cache/FOLDER.
conda_tools() {
  [ ! -e "$cache/$1/.done" ] || return 0
  say "fetching ${*:2}"
  rm -rf "${cache:?}/$1"
  micromamba create -q -y -p "$cache/$1" -c conda-forge "${@:2}"
  touch "$cache/$1/.done"
}

gather_programs() {
  local name version
  for version in $kube_versions; do
    conda_tools "kubernetes-$version" kubernetes-{server,node,client}="$version"
  done
  conda_tools network cni-plugins=$cni coredns=$coredns
  for name in containerd containerd-shim-runc-v2 ctr; do
    go_tool $name github.com/containerd/containerd/v2/cmd/$name@v$containerd
  done
  go_tool crictl sigs.k8s.io/cri-tools/cmd/crictl@v$crictl
  go_tool etcd go.etcd.io/etcd/server/v3@v$etcd
  go_tool etcdctl go.etcd.io/etcd/etcdctl/v3@v$etcd
  go_tool etcdutl go.etcd.io/etcd/etcdutl/v3@v$etcd
}

# ---------------------------------------------------------------- mirror

# archive FILE FROM-DIR PREFIX NAME...: a .tar.gz shaped like the upstream release.
archive() {
  tar -C "$2" --owner=0 --group=0 --mode=755 --dereference --transform "s|^|$3|" -c "${@:4}" |
    gzip -1 >"$out/files/$1"
}

make_files() {
  local version
  for version in $kube_versions; do
    install -D -t "$out/files/$version" "$cache/kubernetes-$version"/bin/{kubeadm,kubectl,kubelet}
  done
  unpack_debs runc # conda-forge's needs a newer libseccomp than the hosts have
  cp "$root/usr/sbin/runc" "$out/files"
  rm -rf "$root"
  archive containerd.tar.gz "$cache/bin" bin/ containerd containerd-shim-runc-v2 ctr
  archive crictl.tar.gz "$cache/bin" '' crictl
  archive etcd.tar.gz "$cache/bin" "etcd-v$etcd-linux-amd64/" etcd etcdctl etcdutl
  archive cni-plugins.tgz "$cache/network/lib/cni" ./ bridge host-local loopback portmap ptp

  # Kubespray always installs nerdctl, but here it pulls images with crictl.
  cat >"$scratch/nerdctl" <<'END'
#!/bin/sh
echo '# This nerdctl is a stand-in; use crictl or ctr.'
[ "$1" = completion ]
END
  archive nerdctl.tar.gz "$scratch" '' nerdctl
}

# unpack_debs PACKAGE...: add Debian packages' files to $root.
unpack_debs() {
  local deb
  mkdir "$scratch/debs"
  (cd "$scratch/debs" && apt-get download -qq -o APT::Sandbox::User=root "$@")
  for deb in "$scratch"/debs/*.deb; do dpkg-deb -x "$deb" "$root"; done
  rm -rf "$scratch/debs" "$root"/usr/share/{doc,man} "$root"/usr/lib/*/gconv
}

# add_blob REPOSITORY-DIR FILE MEDIA-TYPE: move FILE into the repository, print its descriptor.
add_blob() {
  local digest
  digest=sha256:$(sha256sum <"$2" | cut -d' ' -f1)
  printf '{"mediaType":"%s","digest":"%s","size":%s}' "$3" "$digest" "$(stat -c %s "$2")"
  mv "$2" "$1/blobs/$digest"
}

# publish NAME:TAG [ENTRYPOINT-JSON]: turn $root into a one-layer image, then empty it.
publish() {
  local repo=$out/v2/${1%:*} type=application/vnd.oci.image layer config
  local manifest=$repo/manifests/${1#*:}
  mkdir -p "$repo/blobs" "$repo/manifests" "$root/etc"
  mkdir -m 1777 "$root/tmp"
  printf 'root:x:0:0::/:\nnobody:x:65534:65534::/:\n' >"$root/etc/passwd"
  printf 'root:x:0:\nnogroup:x:65534:\n' >"$root/etc/group"
  tar -C "$root" --owner=0 --group=0 -cf "$scratch/layer" .
  layer=$(add_blob "$repo" "$scratch/layer" $type.layer.v1.tar)
  jq -n --argjson layer "$layer" --argjson entrypoint "${2:-null}" '{
    architecture: "amd64", os: "linux", rootfs: {type: "layers", diff_ids: [$layer.digest]},
    config: {Entrypoint: $entrypoint, Env: ["PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"]}
  }' >"$scratch/config"
  config=$(add_blob "$repo" "$scratch/config" $type.config.v1+json)
  printf '{"schemaVersion":2,"mediaType":"%s","config":%s,"layers":[%s]}' \
    $type.manifest.v1+json "$config" "$layer" >"$manifest"
  cp "$manifest" "$repo/manifests/sha256:$(sha256sum <"$manifest" | cut -d' ' -f1)"
  rm -rf "$root"
}

make_kubernetes_images() {
  local version=$1 programs=$cache/kubernetes-$1/bin name
  for name in kube-apiserver kube-controller-manager kube-scheduler; do
    install -D "$programs/$name" "$root/usr/local/bin/$name"
    unpack_debs libc6
    publish "$name:v$version"
  done

  install -D "$programs/kube-proxy" "$root/usr/local/bin/kube-proxy"
  unpack_debs iptables libc6 libxtables12 libmnl0 libnftnl11 libnetfilter-conntrack3 libnfnetlink0 netbase
  for name in ip{,6}tables{,-save,-restore}; do ln -s xtables-nft-multi "$root/usr/sbin/$name"; done
  publish "kube-proxy:v$version"
}

# Before an upgrade, kubeadm runs "/pause -v" as a job, which must succeed.
make_pause_image() {
  unpack_debs catatonit busybox-static
  cat >"$root/pause" <<'END'
#!/bin/busybox sh
[ "$1" = -v ] || exec /usr/bin/catatonit -P
echo 'This pause is a stand-in.'
END
  chmod 755 "$root/pause"
  publish "pause:$1" '["/pause"]'
}

make_images() {
  local name version
  for version in $kube_versions; do make_kubernetes_images "$version"; done
  for version in 3.10 3.10.1; do make_pause_image $version; done

  install -D "$cache/network/bin/coredns" "$root/usr/local/bin/coredns"
  unpack_debs libc6
  publish coredns/coredns:v$coredns '["coredns"]'

  unpack_debs nginx libnginx-mod-stream libc6 libcrypt1 libpcre2-8-0 libssl3 zlib1g
  mkdir -p "$root"/{run,var/lib/nginx,var/log/nginx}
  publish library/nginx:lab \
    '["nginx", "-g", "load_module /usr/lib/nginx/modules/ngx_stream_module.so; daemon off;"]'

  unpack_debs busybox-static
  for name in $("$root/bin/busybox" --list); do
    [ -e "$root/bin/$name" ] || ln -s busybox "$root/bin/$name"
  done
  publish busybox:lab
}

make_mirror() (
  exec 9>"$cache/kubespray.lock" && flock 9
  [ ! -d "$mirror" ] || exit 0
  scratch=$cache/scratch out=$cache/scratch/mirror root=$cache/scratch/image
  rm -rf "$scratch"
  mkdir -p "$out" "${mirror%/*}"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-upgrade jq python3 >/dev/null
  gather_programs
  say "making the mirror's files and images"
  make_files
  make_images
  mv "$out" "$mirror"
  rm -rf "$scratch"
)
