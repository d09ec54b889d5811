# tockwork run batch.yaml --var 'files=["/etc/hosts", "/etc/passwd"]'
description: Checksum many files, three at a time, then retry the failures.
vars:
  files: [/etc/hosts]
steps:
  - task: queue.put
    args: {name: checksums, limit: 3}

  - id: submitted
    for_each: ${vars.files}
    task: job.submit
    args:
      queue: checksums
      command: shell
      args:
        script: cksum -- "$FILE"
        env: {FILE: "${each.item}"}

  - id: waited
    for_each: ${steps.submitted.results}
    task: job.wait
    args: {id: "${each.item.id}"}
    continue_on_error: true

  - id: retried
    for_each: ${steps.waited.failed}
    task: job.retry
    args: {id: "${each.item.id}"}

  - for_each: ${steps.retried.results}
    task: job.wait
    args: {id: "${each.item.id}"}
