- hosts: localhost
  gather_facts: false
  tasks:
    - file: {path: "{{ item.0 }}", state: touch, modification_time: "{{ item.1 }}", modification_time_format: "{{ item.2 }}"}
      loop: &times
        - [digits, "day 1: 2020-03-04", "day 1: %Y-%m-%d"]
        - [case, "04 MAR 2020  7:05 pm", "%d %b %Y %I:%M %p"]
        - [zone, "2020-03-04 05:06 +0300", "%Y-%m-%d %H:%M %z"]
        - [fraction, "20200304 050607.5", "%Y%m%d %H%M%S.%f"]
        - [whole, "2020-03-04 05:06:07", "%Y-%m-%d %X"]
    - stat: {path: "{{ item.0 }}"}
      loop: *times
      register: found
    - debug: {msg: "{{ '%Y-%m-%d %H:%M:%S' | strftime(item) }} {{ item % 1 }}"}
      loop: "{{ found.results | map(attribute='stat.mtime') }}"
      loop_control: {label: time}
