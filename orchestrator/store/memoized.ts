const MAX_ENTRIES = 1_000

/** Remembers what some stored texts parse to. Callers must not change the results. */
export function memoized<T>(parse: (text: string) => T): (text: string) => T {
  const parsed = new Map<string, T>()
  return (text) => {
    const known = parsed.get(text)
    if (known !== undefined) return known
    const value = parse(text)
    if (parsed.size >= MAX_ENTRIES) parsed.clear()
    parsed.set(text, value)
    return value
  }
}
