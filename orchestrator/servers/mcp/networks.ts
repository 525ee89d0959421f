import { quote } from '../../base/index.ts'
import { asChainId, InputError } from '../../model/index.ts'

/** The names that prompts written for evm-mcp-server use, the usual one first. */
const NAMES: Record<number, string> = {
  1: 'ethereum mainnet eth',
  5: 'goerli',
  10: 'optimism op',
  25: 'cronos',
  56: 'bsc binance',
  97: 'bsc-testnet',
  100: 'gnosis xdai',
  137: 'polygon matic',
  169: 'manta',
  250: 'fantom ftm',
  252: 'fraxtal',
  255: 'kroma',
  300: 'zksync-sepolia',
  314: 'filecoin fil',
  324: 'zksync',
  545: 'flow-testnet',
  747: 'flow',
  919: 'mode-testnet',
  1088: 'metis',
  1101: 'polygon-zkevm',
  1284: 'moonbeam',
  1285: 'moonriver',
  2358: 'kroma-sepolia',
  2522: 'fraxtal-testnet',
  5000: 'mantle',
  5003: 'mantle-sepolia',
  7700: 'canto',
  8453: 'base',
  17000: 'holesky',
  31337: 'anvil localhost',
  34443: 'mode',
  42161: 'arbitrum arb',
  42170: 'arbitrum-nova',
  42220: 'celo',
  43113: 'avalanche-fuji fuji',
  43114: 'avalanche avax',
  44787: 'celo-alfajores alfajores',
  59141: 'linea-sepolia',
  59144: 'linea',
  59902: 'metis-sepolia',
  80002: 'polygon-amoy',
  81457: 'blast',
  84532: 'base-sepolia',
  314159: 'filecoin-calibration',
  421614: 'arbitrum-sepolia',
  534351: 'scroll-sepolia',
  534352: 'scroll',
  3441006: 'manta-sepolia',
  7777777: 'zora',
  11155111: 'sepolia',
  11155420: 'optimism-sepolia',
  168587773: 'blast-sepolia',
  994873017: 'lumia',
  999999999: 'zora-sepolia',
  1313161554: 'aurora',
  1952959480: 'lumia-testnet',
}

/** What a chain may be called: its names, then its id. */
export function networkNames(chainId: number): string[] {
  return [...(NAMES[chainId]?.split(' ') ?? []), String(chainId)]
}

/** Reads a tool's `network`, which can only be the workspace's chain. Gives it as results echo it. */
export function readNetwork(chainId: number, given: string | number | undefined, where: string): string {
  const names = networkNames(chainId)
  const network = String(given ?? names[0])
  const plain = (name: string): string =>
    String(asChainId(name))
      .toLowerCase()
      .replace(/[-_ ]|(?<=.)mainnet$/g, '')
  if (names.some((name) => plain(name) === plain(network))) return network
  throw new InputError(where, `is ${quote(given)}, but this wallet is on ${names[0]} only`, 'Leave it out.')
}
