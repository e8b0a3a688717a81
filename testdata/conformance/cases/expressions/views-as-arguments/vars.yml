# The variables that generated expressions read. Their values are of every type and origin.
word: Hello
phrase: the quick-brown fox, it's here
digits: "42"
blank: ""
lines: "one\n  two\n\nthree\n"
accents: "Ünï çödé ß"
port: 8080
ratio: 2.5
on_flag: true
off_flag: false
nothing: null
day: 2024-02-29
moment: 2024-02-29 13:05:09
names: [web, Db, cache, web]
numbers: [3, 1, 2, 10]
mixed: [1, a, null, true, 2.5]
deep: [[1, 2], [3, [4, null]], []]
no_items: []
conf: {name: app, port: 80, debug: false}
tree: {a: {b: 1, c: [1, 2]}, d: [x], e: null}
by_number: {1: one, 2: two}
no_keys: {}
users:
  - {name: ann, uid: 1001, groups: [adm, dev], admin: true, home: {path: /h/ann}}
  - {name: Bob, uid: 1000, groups: [], admin: false, home: {path: /h/bob}}
  - {name: cy, uid: 1001, groups: [dev]}
entries: [{key: a, value: 1}, {key: b, value: [2]}]
shared: {first: &both [1, 2], second: *both}
twice: {first: "{{ numbers }}", second: "{{ numbers }}"}
made_text: "{{ word }} there"
made_number: "{{ port + 1 }}"
same_number: "{{ port }}"
made_flag: "{{ port > 1 }}"
made_list: "{{ numbers + [4] }}"
made_dict: {url: "http://{{ word }}:{{ port }}", list: ["{{ port }}", "{{ names }}"]}
made_key: {"pkg-{{ digits }}": present}
made_json: "{{ conf | to_json }}"
broken: "{{ nowhere }}"
half_broken: {good: 1, bad: "{{ nowhere }}"}
failing: "{{ word | from_json }}"
half_failing: {good: 1, bad: "{{ word | from_json }}"}
half_list: [1, "{{ nowhere }}"]
unsafe_text: !unsafe "{{ 6 * 7 }}"
unsafe_word: !unsafe plain
unsafe_list: !unsafe ["{{ word }}", b]
succeeded: {changed: true, failed: false, rc: 0}
failed: {changed: false, failed: true, msg: "no"}
looped: {results: [{changed: false}, {changed: true, skipped: true}]}
job: {started: 1, finished: 0, unreachable: true}
vaulted_word: !vault |
          $ANSIBLE_VAULT;1.1;AES256
          64373335383038366664303431616562656331346365306365373665323762636365323031346433
          6462653232393334313130343639623532383834346633660a333736363434363332623235663035
          37363232363930376366383963643534376262653334643735333237623931326132323066366437
          3334316462373261640a353235363830306366393635303832326362663938383764656235613433
          3266
vaulted_digits: !vault |
          $ANSIBLE_VAULT;1.1;AES256
          36623335303536656639333564376533633361346139343461383531613734343236626466633433
          6361353461336262303263303362396630666466613438650a333933643939613138626238353734
          30653461633633643533636336326263656231663435303637313639383734346663623764376536
          3730326637363339360a653761613932316662333732333163633337633166363438663962303866
          6461
to_unvault: !vault |
          $ANSIBLE_VAULT;1.1;AES256
          64373335383038366664303431616562656331346365306365373665323762636365323031346433
          6462653232393334313130343639623532383834346633660a333736363434363332623235663035
          37363232363930376366383963643534376262653334643735333237623931326132323066366437
          3334316462373261640a353235363830306366393635303832326362663938383764656235613433
          3266
