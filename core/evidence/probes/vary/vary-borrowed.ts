import { distinct, lent, placeOf, type Gift } from './donors';
import type { Specimen } from './specimen';
import type { Site } from './statements';
import { adding, offered, replacing, type Offer, type Step } from './steps';
import { argumentListOf, argumentsOf, calledName, isLiteral, keyOf, operandText } from './terms';

const MOST_GIFTS = 10;

/** What other scripts have in the same place, and what they pass by name to the same function. */
export function borrowedSteps(specimen: Specimen, gifts: readonly Gift[], seed: string): Step[] {
  const { program, dialect } = specimen;
  const offers = (site: Site, place: string): Offer[] =>
    distinct(
      gifts.filter((gift) => gift.place === place),
      seed,
    )
      .slice(0, MOST_GIFTS)
      .flatMap((gift) => {
        const offer = lent(gift, specimen, site.at, 1);
        if (!offer) return [];
        if (site.term.parent?.kind === 'member') return { ...offer, text: operandText(gift.term) };
        if (!isLiteral(gift.term) || !isLiteral(site.term)) return offer;
        // Other steps vary a literal as well, and know more about its type.
        const distance = offer.distance + (gift.term.kind === site.term.kind ? 0 : 0.8);
        return { ...offer, distance, aim: place.endsWith(' item') ? -0.8 : -0.2 };
      });
  return specimen.sites.flatMap((site) => {
    const { at, term } = site;
    const place = placeOf(term) ?? 'operand';
    const isModule =
      term.parent?.kind === 'member' && program.all.some(({ isImport, binds }) => isImport && binds.has(term.text));
    const isOwnName = term.kind === 'string' && specimen.binds(/\w+/.exec(term.text)?.[0] ?? '');
    const isFixed = place === 'operand' || isModule || isOwnName || dialect.builtins.has(place.replace(/ .*/, ''));
    const steps = isFixed ? [] : offered('borrowed', site, offers(site, place));
    const list = term.kind === 'call' ? argumentListOf(term) : undefined;
    if (!list) return steps;
    const given = argumentsOf(term).filter(({ kind }) => kind === 'entry');
    const added = offers(site, `${calledName(term)} option`)
      .filter(({ text }) => !given.some((one) => text.replace(/\s*=[^]*/, '') === keyOf(one)))
      .flatMap(({ text, ...rest }): Step[] => {
        const instead = given.slice(0, 1).map((one) => replacing({ at, term: one }, text));
        return [adding({ at, term: list }, text), ...instead].map((edit) => ({
          family: 'borrowed option',
          edits: [edit],
          ...rest,
        }));
      });
    return [...steps, ...added];
  });
}
