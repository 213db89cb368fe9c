import { CRITERIA, type Quality } from '../../../core';

export function scoresText({ scores }: Quality): string {
  return CRITERIA.map((criterion) => `${criterion.replace('-', ' ')} ${scores[criterion]}`).join(', ');
}
