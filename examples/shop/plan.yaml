# tockwork apply plan.yaml
name: shop
steps:
  - task: queue.put
    args: {name: mail, rate: 2}
  - task: clockwork.put
    args: {name: Takings, rule: every day at 23:00, zone: Europe/London, command: shop.takings}
