url: "http://{{ of_play }}/"
good: "{{ inventory_hostname }}-x"
