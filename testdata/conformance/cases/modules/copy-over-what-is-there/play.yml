- hosts: all
  gather_facts: false
  tasks:
    - {name: A private source makes an open file private, copy: {src: parts/1, dest: out/one/open, remote_src: true}}
    - {name: A link to a private file, assemble: {src: parts, dest: "out/one/{{ item }}"}, loop: [joined, equal]}
    - {name: The mode stops at a link, lineinfile: {path: out/one/edited, line: more, mode: "0666"}}
    - {name: A broken link is not followed, copy: {src: s/top, dest: out/one/broken, follow: true}}
    - {name: A tree is merged, copy: {src: s/, dest: out/tree, remote_src: true}}
    - {name: The mode goes to the copy, copy: {src: s, dest: out/mode, remote_src: true, mode: "0750", directory_mode: "0777"}}
    - {name: Without force a tree is left alone, copy: {src: s, dest: out/forced, remote_src: true, force: false}}
    - {name: A tree with folders follows no link, copy: {src: s/, dest: out/sent, follow: true}}
    - {name: Only new folders get the mode, file: {path: out/new/../mode/deep, state: directory, mode: "0777"}}
    - name: What a link leads to is left alone
      known_hosts: {path: out/links/known_hosts, name: h, key: h ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl}
    - {name: A fetched file keeps its other names, fetch: {src: s/top, dest: out/links/limits, flat: true}}
