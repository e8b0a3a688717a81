---
argument_specs:
  main:
    short_description: Download a file and verify it
    options:
      download_url:
        description: Where the file is.
        required: true
      download_dest:
        description: The file to write. Its folder is created.
        required: true
      download_checksum:
        description: ALGORITHM:DIGEST. A file that already matches is not downloaded again.
        required: true
      download_mode:
        description: The file's permissions.
        default: "0644"
      download_retries:
        description: How often to try again after a failure or a wrong checksum.
        type: int
        default: 4
      download_delay:
        description: Seconds between attempts.
        type: int
        default: 2
