const loopbackNames = ["localhost", "127.0.0.1", "[::1]"];

/** Whether a token may be sent to this address. */
export function isProtected({ protocol, hostname }: URL): boolean {
  return protocol === "https:" || (protocol === "http:" && loopbackNames.includes(hostname));
}
