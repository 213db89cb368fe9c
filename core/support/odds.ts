export function probabilityOf(logOdds: number): number {
  return 1 / (1 + Math.exp(-logOdds));
}

export function roundedProbability(logOdds: number): number {
  return Number(probabilityOf(logOdds).toFixed(5));
}

export function percent(probability: number): string {
  return `${Math.round(probability * 100)}%`;
}
