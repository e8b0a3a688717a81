# Undefined values that are read or left unread, numbers of any size, and who made a text.
- hosts: localhost
  gather_facts: false
  vars_files: [vars.yml]
  ignore_errors: true
  tasks:
    - debug: {msg: "{{ [] | rekey_on_member(nowhere) }}"}
    - debug: {msg: "{{ {} | rekey_on_member(half_list) }}"}
    - debug: {msg: "{{ conf | combine({}, recursive=nowhere) }}"}
    - debug: {msg: "{{ conf | combine(tree, recursive=nowhere) }}"}
    - debug: {msg: "{{ 'w5xuw68=' | b64decode('utf-16-le') | length }}"}
    - debug: {msg: "{{ 'YWLp' | b64decode('utf-16-le') | length }}"}
    - debug: {msg: "{{ 1 | to_yaml(default_flow_style=half_list) }}"}
    - debug: {msg: "{{ [] | to_yaml(default_style=half_list) }}"}
    - debug: {msg: "{{ 'nope' | ansible.utils.hwaddr('bool') }}"}
    - debug: {msg: "{{ '10.0.0.1' | ansible.utils.ipaddr(half_list) }}"}
    - debug: {msg: "{{ [1] | zip_longest([2], fillvalue=nowhere) | list }}"}
    - debug: {msg: "{{ users | subelements('groups', skip_missing=nowhere) | length }}"}
    - debug: {msg: "{{ [1, nowhere] | flatten | length }}"}
    - debug: {msg: "{{ [] is contains(nowhere) }}"}
    - debug: {msg: "{{ [1] is contains(nowhere) }}"}
    - debug: {msg: "{{ nowhere is in([]) }}"}
    - debug: {msg: "{{ 1 is eq(half_list) }}"}
    - debug: {msg: "{{ [] is ne(half_broken) }}"}
    - debug: {msg: "{{ [].count(nowhere) }}"}
    - debug: {msg: "{{ [1].count(half_list) }}"}
    - debug: {msg: "{{ half_list.index(1) }}"}
    - debug: {msg: "{{ range(3).count(1) }}"}
    - debug: {msg: "{{ range(3).index(2) }}"}
    - debug: {msg: "{{ 'a' | path_join }}"}
    - debug: {msg: "{{ [] | unique(attribute=nowhere) }}"}
    - debug: {msg: "{{ [] | sort(attribute=nowhere) }}"}
    - debug: {msg: "{{ {} | dictsort(nowhere) }}"}
    - debug: {msg: "{{ half_broken | dictsort | length }}"}
    - debug: {msg: "{{ [] | groupby(nowhere) }}"}
    - debug: {msg: "{{ users | map(attribute=half_list) | list }}"}
    - debug: {msg: "{{ ['a'] | join(half_list) }}"}
    - debug: {msg: "{{ ['a', 'b'] | join(half_list) }}"}
    - debug: {msg: "{{ [] | sum(start='a') }}"}
    - debug: {msg: "{{ 'http://a' is url(['http', nowhere]) }}"}
    - debug: {msg: "{{ lookup('ini', 'u.*', section='db', file='ansible.ini', re=true) }}"}
    - debug: {msg: "{{ lookup('file', 'note.txt', rstrip=nowhere, errors='ignore') }}"}
    - debug: {msg: "{{ query('file', 'note.txt', rstrip=nowhere, errors='warn') }}"}
    - debug: {msg: "{{ lookup('file', 'note.txt', rstrip=broken, errors='ignore') }}"}
    - debug: {msg: "{{ lookup('vars', 'word', default=nowhere) }}"}
    - debug: {msg: "{{ lookup('env', 'TZ', default=nowhere) is string }}"}
    - debug: {msg: "{{ lookup('template', 'text.j2', trim_blocks=nowhere) }}"}
    - debug: {msg: "{{ (phrase * 5) | pprint }}"}
    - debug: {msg: "{{ [phrase * 5, lines * 9] | pprint }}"}
    - debug: {msg: "{{ [made_key | first] }}"}
    - debug: {msg: "{{ {'a': made_key | first} }}"}
    - debug: {msg: "{{ names + made_key | list }}"}
    - debug: {msg: "is {{ held }}."}
      vars: {held: "{{ 1 if false }}"}
    - debug: {msg: "{{ held }}"}
      vars: {held: "{{ 1 if false }}"}
    - debug: {msg: "{{ (1 if false) | type_debug }}"}
    - debug: {msg: "{{ nowhere | default(word) | type_debug }}"}
    - debug: {msg: "{{ nowhere | default(unsafe_word) | type_debug }}"}
    - debug: {msg: "{{ nowhere | default('a') | type_debug }}"}
    - debug: {msg: "{{ names[:18446744073709551616] }}"}
    - debug: {msg: "{{ word | truncate(18446744073709551616) }}"}
    - debug: {msg: "{{ word | wordwrap(18446744073709551616) }}"}
    - debug: {msg: "{{ 1.5 | round(18446744073709551616) }}"}
    - debug: {msg: "{{ 'http://a.org' | urlize(18446744073709551616) }}"}
    - debug: {msg: "{{ ('inf' | float) | int }}"}
    - debug: {msg: "{{ range(3) is lower }}"}
    - debug: {msg: "{{ conf.keys() is lower }}"}
    - debug: {msg: "{{ conf.keys() - half_list }}"}
    - debug: {msg: "{{ ','.join(half_broken) }}"}
    - debug: {msg: "{{ [1, 2] | to_json | default(word | upper) }}"}
    - debug: {msg: "{{ [1, 2] | to_json if true else word | upper }}"}
    - debug: {msg: "{{ true | ternary([1, 2] | to_json, word | upper) }}"}
    - debug: {msg: "{{ nowhere | default(1, half_list) }}"}
    - debug: {msg: "{% set x = [1] %}{% set _ = x.remove(half_list) %}{{ x }}"}
    - debug: {msg: "{{ 'http://a' is url([nowhere, 'http']) }}"}
    - debug: {msg: "{{ held | default('x') }}"}
      vars: {held: "{{ 1 if false }}"}
    - debug: {msg: "is {{ held | default('x') }}"}
      vars: {held: "{{ 1 if false }}"}
    - debug: {msg: "is {{ held | default('x', true) }}"}
      vars: {held: "{{ 1 if false }}"}
    - debug: {msg: "{{ held is defined }}"}
      vars: {held: "{{ 1 if false }}"}
    - debug: {msg: "{{ made_json | combine() }}"}
    - debug: {msg: "{{ none | rejectattr('nope', '!=', names[9]) }}"}
    - debug: {msg: "{{ '' | select('eq', nowhere) }}"}
    - debug: {msg: "{{ (1, 2) is contains(half_broken) }}"}
    - debug: {msg: "{{ query('community.general.cartesian', none, ' a b ') }}"}
    - debug: {msg: "{{ query('nested', [1], ' a b ') }}"}
    - debug: {msg: "{{ query('together', [1], ' a b ') }}"}
    - debug: {msg: "{{ (-1.5) // (-2) }}"}
    - debug: {msg: "{{ 0.0 // (-2) }}"}
    - debug: {msg: "{{ 0.5 // 2 }}"}
    - debug: {msg: "{{ (-0.5) // 2 }}"}
    - debug: {msg: ran}
      when: "('Hello World'['':]) is defined"
    - debug: {msg: "{{ ({'a': 1}[::12]) | default('fallback') }}"}
    - debug: {msg: "{{ (none[::0]) | default('fallback') }}"}
    - debug: {msg: "{{ ('abc'[::0]) | default('fallback') }}"}
    - debug: {msg: "{{ (nothing[::1]) | default('fallback') }}"}
    - debug: {msg: "{{ 'plain' | unvault('open sesame', vault_id=names[9]) }}"}
    - debug: {msg: "{{ users | community.general.lists_mergeby(users, 'name', recursive=nowhere) | length }}"}
    - debug: {msg: "{{ held | default('none') }}"}
      vars: {held: "{{ nowhere is changed }}"}
    - debug: {msg: "{{ held | default('none') }}"}
      vars: {held: "{{ nowhere | to_yaml }}"}
    - debug: {msg: "{{ held | default('none') }}"}
      vars: {held: "{{ nowhere | to_nice_yaml }}"}
    - debug: {msg: "{{ held | default('none') }}"}
      vars: {held: "{{ nowhere | subelements('a') }}"}
    - debug: {msg: "{{ held | default('none') }}"}
      vars: {held: "{{ nowhere | ansible.utils.ipaddr }}"}
    - debug: {msg: "{{ held | default('none') }}"}
      vars: {held: "{{ broken | to_yaml }}"}
    - debug: {msg: "{{ held | default('none') }}"}
      vars: {held: "{{ broken is failed }}"}
    - debug: {msg: "{{ held | default('none') }}"}
      vars: {held: "{{ half_list | to_yaml }}"}
    - debug: {msg: "{{ held | default('none') }}"}
      vars: {held: "{{ conf.nope is failed }}"}
    - debug: {msg: "{{ held | default('none') }}"}
      vars: {held: "{{ names + nowhere }}"}
    - debug: {msg: "{{ held | default('none') }}"}
      vars: {held: "{{ names + broken }}"}
    - debug: {msg: "{{ held | default('none') }}"}
      vars: {held: "{{ [1] + nowhere }}"}
    - debug: {msg: "{{ held | default('none') }}"}
      vars: {held: "{{ nowhere + names }}"}
    - debug: {msg: "{{ held | default('none') }}"}
      vars: {held: "{{ nowhere in word }}"}
    - debug: {msg: "{{ held | default('none') }}"}
      vars: {held: "{{ names[nowhere:] }}"}
    - debug: {msg: "{{ held | default('none') }}"}
      vars: {held: "{{ names[broken:] }}"}
    - debug: {msg: "{{ held | default('other') }}"}
      vars: {held: "{{ (names + nowhere) | default('none') }}"}
    - debug: {msg: "{{ held | default('none') }}"}
      vars: {held: "{{ lookup('file', 'note.txt', rstrip=nowhere) }}"}
    - debug: {msg: "{{ lookup('template', 'text.j2', trim_blocks=nowhere) }}"}
    - debug: {msg: "{{ held | default('none') }}"}
      vars: {held: "{{ (nowhere | to_yaml) | default('x') }}"}
    - debug: {msg: "{{ port | default(held) }}"}
      vars: {held: "{{ names + nowhere }}"}
    - debug: {msg: "{{ port | default(held) }}"}
      vars: {held: "{{ nowhere is changed }}"}
    - debug: {msg: "{{ by_number | community.general.json_query('keys(@)') }}"}
    - debug: {msg: "{{ {(1, 'a'): none} | xmlattr }}"}
    - debug: {msg: "{{ [] | to_nice_yaml | indent(blank=true) }}"}
    - debug: {msg: "{{ [] | to_nice_yaml | indent }}"}
    - debug: {msg: "[1]{{ '\\n' }}{{ ' ' }}"}
    - debug: {msg: "{{ (moment - moment) | to_json }}"}
    - debug: {msg: "{{ [moment - moment] | to_nice_json }}"}
    - debug: {msg: "{{ lookup('config', 'DEFAULT_FORKS', on_missing=[1], errors='warn') }}"}
    - debug: {msg: "{{ [conf, tree] | unique(attribute=false) | length }}"}
