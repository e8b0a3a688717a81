- block:
    - {name: in the block, fail: , when: inventory_hostname == 'h1'}
  rescue:
    - {name: in the rescue, debug: }
  always:
    - {name: in the always, debug: }
