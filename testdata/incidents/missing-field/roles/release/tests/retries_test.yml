---
version: 1
mocks:
  - module: uri
    sequence:
      - fail: Connection refused
      - fail: Connection refused
      - result: {json: {published: true, version: "1.2"}}

tests:
  - name: a result without the field is retried
    expect:
      - ran: Ask for the latest release
        times: 3
      - ran: Download the release
        args: {url: "https://example.org/releases/1.2.tgz"}

  - name: a download that stays damaged fails with the real error
    mocks:
      - module: get_url
        fail: The checksum for /tmp/release.tgz did not match
    expect:
      - ran: Download the release
        times: 4
      - failed: did not match
        task: Download the release
