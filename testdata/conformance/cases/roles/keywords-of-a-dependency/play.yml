# A dependency's keyword beats the play's under roles, and loses to it under an import or an include.
- {hosts: all, gather_facts: false, run_once: true, roles: [top]}
- {hosts: all, gather_facts: false, run_once: true, tasks: [import_role: {name: top}]}
- {hosts: all, gather_facts: false, run_once: true, tasks: [{include_role: {name: top}, run_once: false}]}
