const MAX_ENTRIES = 1_000

/** Remembers what some stored texts parse to. A short `key` spares hashing a long text. Callers must not change the results. */
export function memoized<T>(parse: (text: string) => T): (text: string, key?: string) => T {
  const parsed = new Map<string, { text: string; value: T }>()
  return (text, key = text) => {
    const known = parsed.get(key)
    if (known?.text === text) return known.value
    const value = parse(text)
    if (parsed.size >= MAX_ENTRIES) parsed.clear()
    parsed.set(key, { text, value })
    return value
  }
}
