---
store_deployment: host
