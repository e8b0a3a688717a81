---
dependencies:
  - role: platform
  - role: plugins
