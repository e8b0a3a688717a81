---
join_retries: 3
join_delay: 2
