apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix://HERE/containerd.sock
featureGates: {KubeletInUserNamespace: true}
# Only the lab can reach it, and there is no authority to check the API server by.
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
failSwapOn: false
imageGCHighThresholdPercent: 100
evictionHard: {nodefs.available: 100Mi}
