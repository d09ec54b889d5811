# Keep this in git, and apply it after each change: tockwork apply schedules.yaml
name: schedules
vars:
  zone: Europe/Berlin
atomic: true
steps:
  - task: queue.put
    args: {name: backups, limit: 1}

  - task: clockwork.put
    args:
      name: Backup
      rule: "0 7 * * 1-5"
      zone: ${vars.zone}
      queue: backups
      retries: 2
      command: shell
      args:
        script: tar -czf "backup-$(date +%F).tar.gz" Documents

  - task: clockwork.put
    args:
      name: Nightly audit
      rule: "0 2 * * *"
      zone: ${vars.zone}
      command: trove.recurring.run
