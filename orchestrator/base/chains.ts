/** The public chains that Interlock can name and link to, by id. It runs on others too. */
export const KNOWN_CHAINS: ReadonlyMap<number, { name: string; explorer: string; isTestnet: boolean }> =
  new Map([
    [8453, { name: 'Base', explorer: 'https://basescan.org', isTestnet: false }],
    [84532, { name: 'Base Sepolia', explorer: 'https://sepolia.basescan.org', isTestnet: true }],
    [11155111, { name: 'Sepolia', explorer: 'https://sepolia.etherscan.io', isTestnet: true }],
    [11155420, { name: 'OP Sepolia', explorer: 'https://sepolia-optimism.etherscan.io', isTestnet: true }],
  ])
