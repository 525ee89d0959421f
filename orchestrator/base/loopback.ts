/** Whether a URL names this machine. Parsing has already put its host in canonical form. */
export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname)
}
