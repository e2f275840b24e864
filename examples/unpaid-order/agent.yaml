schemaVersion: "1.0"
name: unpaid-order
variables:
  event: { type: object }
  patience: { type: string }
  mailer: { type: string }
steps:
  - { id: paid, type: wait, signal: payment, timeout: "{{ patience }}", outputVariable: payment }

  - id: remind
    type: webhook
    when: payment.timedOut == true
    url: "{{ mailer }}"
    body: { to: "{{ event.customer }}", text: "Order {{ event.order }} is still unpaid." }

  - id: ship-anyway
    type: approval
    when: payment.timedOut == true
    prompt: "Order {{ event.order }} is unpaid. Ship it anyway?"
    timeout: "{{ patience }}"
    onDeny: continue
    outputVariable: answer

  - id: outcome
    type: script
    code: |
      const { event, payment, answer } = vars;
      if (!payment.timedOut) return `Order ${event.order} is paid: ship it.`;
      if (answer.approved) return `Order ${event.order} ships unpaid.`;
      return `Order ${event.order} is dropped: ${answer.timedOut ? "nobody answered" : "refused"}.`;
