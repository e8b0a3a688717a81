# What the second run changes: BGP peers and Typha for Calico, registries and user namespaces for CRI-O.
calico_network_backend: bird
calico_advertise_cluster_ips: true
calico_advertise_service_external_ips: [192.0.2.0/25]
calico_advertise_service_loadbalancer_ips: [192.0.2.128/25]
calico_node_extra_envs: {FELIX_DEVICEROUTESOURCEADDRESS: 10.77.0.11}
typha_enabled: true
peer_with_router: true
local_as: 64601
peers:
  - {router_id: 10.77.0.1, as: 64600, scope: global}
  - {router_id: 10.77.0.1, as: 64602, name: rack, filters: [only-pods], numallowedlocalasnumbers: 2}

crio_enable_metrics: true
crio_remap_enable: true
crio_registries:
  - prefix: docker.io
    location: 10.77.0.1:5000
    insecure: true
    unqualified: true
    mirrors: [{location: "10.77.0.1:5000/mirror", insecure: true}]
crio_registry_auth:
  - {registry: "10.77.0.1:5000", username: lab, password: not a secret}
