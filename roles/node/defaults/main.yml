---
node_zone: default
node_labels: {}
