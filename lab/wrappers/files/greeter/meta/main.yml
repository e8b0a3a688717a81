galaxy_info:
  namespace: acme
  role_name: greeter
