---
version: 1
vars:
  download_url: https://example.org/tool
  download_dest: /opt/tool/bin/tool
  download_checksum: sha256:0123abcd

tests:
  - name: verifies what it downloads
    expect:
      - ran: Create the download's folder
        args: {path: /opt/tool/bin}
      - ran: Download and verify the file
        args: {checksum: "sha256:0123abcd"}
        times: 1

  - name: tries again after a damaged download
    mocks:
      - module: get_url
        sequence:
          - fail: The checksum did not match
          - fail: Connection reset by peer
          - result: {changed: true}
    expect:
      - ran: Download and verify the file
        times: 3

  - name: gives up with the real error
    vars: {download_retries: 2}
    mocks:
      - module: get_url
        fail: The checksum did not match
    expect:
      - ran: Download and verify the file
        times: 3
      - failed: The checksum did not match
