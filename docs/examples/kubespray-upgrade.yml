# Upgrades Kubespray v2.30.0 with no cluster. docs/testing-roles.md explains it.
#   gplay test docs/examples/kubespray-upgrade.yml --project KUBESPRAY
version: 1
playbook: upgrade-cluster.yml
before: [{playbook: cluster.yml, extra_vars: {kube_version: 1.33.4}}]
groups:
  kube_control_plane: [cp-1, cp-2, cp-3]
  etcd: [cp-1, cp-2, cp-3]
  kube_node: [worker-1]
  k8s_cluster: {children: [kube_control_plane, kube_node]}
vars: {kube_network_plugin: calico, ansible_become: true}
extra_vars: {kube_version: 1.34.3}
mocks:
  # What kubeadm leaves is how Kubespray tells an upgrade from an installation.
  - args: {cmd: {matches: 'kubeadm (init\s+--config|join)'}}
    files:
      /var/lib/kubelet/config.yaml:
      /etc/kubernetes/kubelet.conf:
      /etc/kubernetes/admin.conf: "{clusters: [{cluster: {}}], users: [{user: {}}]}"
      /etc/kubernetes/ssl/ca.crt: {src: kubespray-ca.crt}
  - {args: {cmd: {contains: ctr oci spec}}, result: {stdout: '{"process": {}}'}}
  - {args: {cmd: {contains: upload-certs}}, result: {stdout: key}}
  - {task: See if node is in ready state, result: {stdout: "True"}}
  - task: Wait for new control plane nodes to be Ready
    result: {stdout: '[{"status": "True"}, {"status": "True"}, {"status": "True"}]'}
  - {module: slurp, args: {src: {contains: /etc/ssl/etcd}}, result: {content: Y2VydA==}}
  - {task: Get current calico version, result: {stdout: v3.30.6}}
  - {args: {cmd: {matches: 'calicoctl.sh get (felixconfig|ippool|bgpconfig) .*-o json'}}, fail: resource does not exist}
tests:
  - name: drains each node before it is upgraded
    expect:
      - {ran: Drain node, hosts: k8s_cluster, times: 1}
      - order: [Drain node, "Kubeadm | Upgrade first control plane node to {{ kube_version }}", Uncordon node]
        hosts: cp-1
      - order: [Drain node, "Kubeadm | Upgrade other control plane nodes to {{ kube_version }}", Uncordon node]
        hosts: [cp-2, cp-3]
      - order: [Drain node, Install | Copy kubelet binary from download dir, Uncordon node]
        hosts: k8s_cluster
      - {ran: Install | Copy kubelet binary from download dir, hosts: k8s_cluster, changed: true, args: {src: {contains: 1.34.3}}}
      - never_ran: Kubeadm | Initialize first control plane node (1st try)
      - never_ran: Joining control plane node to the cluster.
      - never_ran: Join to cluster if needed
