requires_ansible: ">=2.15"
plugin_routing:
  modules:
    gadget:
      redirect: acme.tools.widget
