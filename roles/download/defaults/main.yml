---
download_mode: "0644"
download_retries: 4
download_delay: 2
