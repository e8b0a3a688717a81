# Modules, actions, filters, tests and lookups from the collections that come with Ansible.
- hosts: all
  gather_facts: false
  vars: {d: "{{ playbook_dir }}/out", l1: [{name: a, x: 1}], l2: [{name: a, y: 2}], foo_1: [1], foo_2: [2], broken: "{{ nope }}"}
  tasks:
  - file: {path: "{{ d }}", state: directory}
  - community.crypto.openssl_privatekey: {path: "{{ d }}/k.pem", type: ECC, curve: secp256r1}
    loop: [1, 2]
  - community.crypto.openssl_privatekey_pipe: {type: Ed25519}
    register: r
  - debug: {msg: "{{ (r.privatekey | community.crypto.openssl_privatekey_info).type }}"}
  - community.general.git_config: {name: a.b, value: c, scope: file, file: "{{ d }}/gc"}
    loop: [1, 2]
  - copy: {dest: "{{ d }}/a.csv", content: "a,b\n1,2\n"}
  - read_csv: {path: "{{ d }}/a.csv"}
    register: r
  - debug: {var: r}
  - community.general.filesize: {path: "{{ d }}/big", size: 1K}
  - kubernetes.core.k8s: {definition: {kind: Pod}, kubeconfig: "{{ d }}/a.csv"}
    register: r
    ignore_errors: true
  - debug: {msg: "{{ 'Failed to import the required Python library (kubernetes)' in r.msg or r.msg }}"}
  - copy: {dest: "{{ d }}/t", content: "one\n"}
  - copy: {dest: "{{ d }}/t.patch", content: "--- t\n+++ t\n@@ -1 +1 @@\n-one\n+two\n"}
  - ansible.posix.patch: {src: "{{ d }}/t.patch", dest: "{{ d }}/t"}
    loop: [1, 2]
  - ansible.utils.update_fact: {updates: [{path: "l1[0].x", value: 5}]}
    register: r
  - debug: {var: r.l1}
  - debug:
      msg:
      - "{{ l1 | community.general.lists_mergeby(l2, 'name') }}"
      - "{{ [1,1,2] | community.general.counter }}"
      - "{{ '1h 3m' | community.general.to_seconds }}"
      - "{{ 'a,b\n1,2' | community.general.from_csv }}"
      - "{{ {'a': {'b': [1]} } | ansible.utils.to_paths }}"
      - "{{ {'a': {'b': [1]} } | ansible.utils.get_path('a.b') }}"
      - "{{ [1,2,3] | ansible.utils.index_of('gt', 1) }}"
      - "{{ '10.0.0.0/30' | ansible.utils.usable_range }}"
      - "{{ 'www.example.co.uk' | community.dns.get_registrable_domain }}"
      - "{{ ['1.10','1.2'] | community.general.version_sort }}"
      - "{{ l1 | community.general.keep_keys(target=['name']) }}"
      - "{{ 'ping' is community.general.a_module }}"
      - "{{ {'a': {'b': 1} } | community.general.to_ini }}"
  - debug:
      msg:
      - "{{ lookup('community.general.random_string', length=9) | length }}"
      - "{{ lookup('community.general.collection_version', 'ansible.posix') }}"
      - "{{ lookup('ansible.utils.to_paths', l1) }}"
  - debug: {msg: "{{ lookup('community.general.merge_variables', '^foo_') }}"}
  - debug: {msg: "{{ item }}"}
    with_community.general.dependent: [{a: [1, 2]}, {b: "[item.a + 1]"}]
