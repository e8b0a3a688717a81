---
# gplay test docs/examples/kubespray-reset.yml --project PATH/TO/kubespray
version: 1
role: reset
roles_before: [kubespray-defaults]
system: ubuntu-22.04
groups:
  kube_control_plane: [control-1]
  etcd: [control-1]
  kube_node: [worker-1]
  k8s_cluster: {children: [kube_control_plane, kube_node]}
limit: worker-1

tests:
  - name: resetting a Cilium node does not install the CNI plugins
    vars: {kube_network_plugin: cilium}
    mocks:
      - module: stat
        args: {path: /sys/class/net/cilium_host}
        result: {stat: {exists: true}}
    expect:
      - never_ran: CNI | Copy cni plugins
      - ran: reset | remove network device {{ iface }}
        args: {cmd: ip link del cilium_host}
        times: 1
