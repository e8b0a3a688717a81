- answer:
  register: r
- debug: {var: r.answer}
