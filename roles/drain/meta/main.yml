---
dependencies:
  - role: cluster_defaults
