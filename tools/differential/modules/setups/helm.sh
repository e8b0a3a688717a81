# A repository of toy charts, and an API server with no nodes, in which Helm keeps its releases.

need python3-yaml curl
[ -e /srv/charts/index.yaml ] || (
  mkdir -p /srv/charts/toy/templates && cd /srv/charts
  echo 'colour: red' >toy/values.yaml
  echo '{{ .Values.colour }}' >toy/templates/NOTES.txt
  for version in 1.0.0 2.0.0; do
    printf 'apiVersion: v2\nname: toy\nversion: %s\nappVersion: "%s"\n' $version $version >toy/Chart.yaml
    helm package toy
  done
  echo 'colour: green' >green.yml
  echo sesame,admin,0,system:masters >tokens
  openssl genrsa -out accounts.key 2048
  helm repo index .
)
serve_srv
serve etcd 2379 etcd --data-dir /run/etcd
serve api 6443 kube-apiserver --etcd-servers http://127.0.0.1:2379 --bind-address 127.0.0.1 --cert-dir /run/api \
  --token-auth-file /srv/charts/tokens --service-cluster-ip-range 10.96.0.0/24 --service-account-issuer lab \
  --service-account-key-file /srv/charts/accounts.key --service-account-signing-key-file /srv/charts/accounts.key
timeout 120 sh -c 'until curl -fksH "Authorization: Bearer sesame" https://127.0.0.1:6443/api/v1/namespaces/default; do sleep 0.5; done'
mkdir -p ~/.kube
install -m 600 /dev/stdin ~/.kube/config <<'END'
{"apiVersion": "v1", "kind": "Config", "current-context": "lab", "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab"}}],
 "clusters": [{"name": "lab", "cluster": {"server": "https://127.0.0.1:6443", "certificate-authority": "/run/api/apiserver.crt"}}],
 "users": [{"name": "lab", "user": {"token": "sesame"}}]}
END
cp ~/.kube/config /srv/charts/kubeconfig
