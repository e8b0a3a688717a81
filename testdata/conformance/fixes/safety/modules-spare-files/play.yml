- hosts: all
  gather_facts: false
  ignore_errors: true
  tasks:
    - name: A tree on the host is compared by content, whatever its files are called
      copy: {src: src/, dest: dest, remote_src: true}
    - name: An end marker with no newline still ends the block
      blockinfile: {path: block, block: new}
    - name: A slash after a link does not empty the folder that it leads to
      file: {path: link/, state: absent}
    - name: A variable may have a name that a shell would refuse
      command: printenv app.log-level
      environment: {app.log-level: debug}
    - name: An anchor that spans lines finds nothing in a new file
      blockinfile: {path: kept/new, block: new, marker: "{mark}", create: true, insertafter: "(?m)a\\nb"}
