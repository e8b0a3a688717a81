- name: Deploy
  hosts: all
  gather_facts: false
  tasks:
    - name: Write the settings
      copy:
        content: "port = {{ app_port }}\n"
        dest: "{{ playbook_dir }}/app.conf"
    - name: Check the database
      fail:
        msg: the database is not ready
