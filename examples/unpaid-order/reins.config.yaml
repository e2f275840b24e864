triggers:
  ordered:
    webhook: { scheme: standard, secretEnv: SHOP_SECRET }
    run: agent.yaml
    # A real shop would wait for days.
    variables: { patience: 30s, mailer: "http://127.0.0.1:8090/mail" }

notify:
  - { on: [approval.requested, run.completed, run.failed], url: "${CHAT_WEBHOOK}", format: slack }

webhooks:
  allow: ["http://127.0.0.1:8090/mail"]
